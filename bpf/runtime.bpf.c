/* The one BPF object that xprobe embeds: its maps, the programs that follow a process's
 * descendants, and the routines that generated probe programs call. It uses no CO-RE, so it
 * loads on kernels without BTF. */
#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#include "bpf/built_ins.bpf.h"
#include "bpf/calls.bpf.h"
#include "bpf/events.bpf.h"
#include "bpf/gather.bpf.h"
#include "bpf/inside.bpf.h"
#include "bpf/marks.bpf.h"
#include "bpf/memory.bpf.h"
#include "bpf/nesting.bpf.h"
#include "bpf/paths.bpf.h"
#include "bpf/scope.bpf.h"
#include "bpf/symbols.bpf.h"
#include "bpf/texts.bpf.h"
#include "bpf/trampolines.bpf.h"
#include "bpf/user_stack.bpf.h"

/* The kernel reserves the helpers that read memory for programs that declare this. */
char LICENSE[] SEC("license") = "GPL";
