/* Makes a crash end like any other failure, with a message and status 1. libdw trusts parts of a
 * file, and any mapped file faults once it is cut short. */
#pragma once

/* A signal that already has a handler, such as a sanitizer's, is left alone. */
void crash_catch(void);
