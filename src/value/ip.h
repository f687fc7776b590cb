/*
 * Addresses in one 128-bit order, where IPv4 is its IPv4-mapped IPv6 form. The head of an IPv4 address is
 * IP_FOUR_HEAD plus twice the address. Every other head is odd, with the whole address in `rest`.
 */
#pragma once

#include "value/value.h"

enum { IP_FOUR_HEAD = 4 };

static inline bool ip_is_four(const struct value *value)
{
    return !(value->head & 1);
}

enum reading ip_read(struct text text, const struct notation *notation, struct value *value);
bool ip_explain(struct text text, const struct notation *notation, struct error *error);

struct network {
    struct value low, high; /* its first and last address */
    unsigned length;        /* of 128, so 10.0.0.0/8 has 104 */
    bool four;              /* it holds only IPv4 addresses; `::/0` spans them too, but is not `four` */
};

/* A bare address is a host. After the slash comes a length or, for IPv4, a dotted netmask. */
enum reading network_read(struct text text, const struct notation *notation, struct network *network);
bool network_explain(enum reading reading, struct text text, const struct notation *notation,
                     struct error *error);
