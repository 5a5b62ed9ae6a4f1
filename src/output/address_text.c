#include "output/address_text.h"

#include <arpa/inet.h>
#include <sys/un.h>

static void add_ip(struct buffer *out, int family, const void *address)
{
    char text[INET6_ADDRSTRLEN];
    buffer_add_text(out, inet_ntop(family, address, text, sizeof text));
}

static void add_socket_address(struct buffer *out, const char *bytes, size_t length)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    } address;
    memset(&address, 0, sizeof address);
    memcpy(&address, bytes, SMALLER(length, sizeof address));
    const char *path = address.local.sun_path;
    switch (address.any.sa_family) {
    case AF_INET:
        add_ip(out, AF_INET, &address.v4.sin_addr);
        buffer_printf(out, ":%u", ntohs(address.v4.sin_port));
        break;
    case AF_INET6:
        buffer_add_char(out, '[');
        add_ip(out, AF_INET6, &address.v6.sin6_addr);
        buffer_printf(out, "]:%u", ntohs(address.v6.sin6_port));
        break;
    case AF_UNIX:
        buffer_add_text(out, *path ? "" : "@");
        buffer_add(out, path + !*path,
                   strnlen(path + !*path, sizeof address.local.sun_path - !*path));
        break;
    default:
        buffer_printf(out, "family %u", address.any.sa_family);
    }
}

void address_text_add(struct buffer *out, enum value_style style, const char *bytes, size_t length)
{
    if (style == STYLE_SOCKADDR)
        add_socket_address(out, bytes, length);
    else
        add_ip(out, length == sizeof(struct in_addr) ? AF_INET : AF_INET6, bytes);
}
