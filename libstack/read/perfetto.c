// Perfetto's protobuf, which is recognised only to be refused. It has no magic number: a trace is
// a run of packets, each of them field 1.
#include "read/reader.h"
#include "syntax/protobuf.h"

enum { TRACE_PACKET = 1, PACKETS_TO_SNIFF = 8 };
// The numbers in a packet, one of which nearly every packet has.
enum { PACKET_UID = 3, PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10 };

static bool is_packet_number(const struct wire_field *field) {
    if (field->type != WIRE_VARINT)
        return false;
    return field->number == PACKET_UID || field->number == PACKET_TIMESTAMP ||
           field->number == PACKET_SEQUENCE;
}

static bool is_typical_packet(struct str packet) {
    bool has_number = false;
    struct wire_field field;
    while (wire_next(&packet, &field))
        if (is_packet_number(&field))
            has_number = true;
    return has_number && !packet.len;
}

static enum verdict sniff(struct str head) {
    int typical = 0;
    struct wire_field field;
    for (int i = 0; i < PACKETS_TO_SNIFF && wire_next(&head, &field); i++) {
        if (field.number != TRACE_PACKET || field.type != WIRE_BYTES)
            return VERDICT_NO;
        if (is_typical_packet(field.bytes))
            typical++;
    }
    // Text that starts with a blank line can pass for one packet, but hardly for two.
    return typical >= 2 ? VERDICT_MAYBE : VERDICT_NO;
}

const struct reader perfetto_reader = {.sniff = sniff};
