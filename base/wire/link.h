/* The link between a probe and its agent: frames of records one way, commands the other.
 * docs/reference/protocols.md explains the layout.
 *
 * This is the one definition; the build turns its constants into Verilog. Keep each a plain
 * number. */
#ifndef TW_BASE_WIRE_LINK_H
#define TW_BASE_WIRE_LINK_H

#define TW_LINK_VERSION 1
#define TW_LINK_PORTS 4

/* A frame is a header (sync, version, sequence number), records, the end byte and a CRC-32. */
#define TW_LINK_SYNC 0x5754
#define TW_LINK_HEADER_BYTES 5
#define TW_LINK_END_BYTE 0x07
#define TW_LINK_CRC_BYTES 4
#define TW_LINK_CRC_POLYNOMIAL 0xEDB88320
#define TW_LINK_FRAME_RECORDS 512

/* Short record: the word is the one last sent in that slot of the port's cache. */
#define TW_SHORT_BYTES 2
#define TW_SHORT_TAG 0
#define TW_SHORT_TAG_BITS 1
#define TW_SHORT_DELTA_BITS 6
#define TW_SHORT_BIAS 4
#define TW_SLOT_SHIFT 3
#define TW_SLOT_BITS 7

/* Long record: any word, soon after the record before. */
#define TW_LONG_BYTES 4
#define TW_LONG_TAG 1
#define TW_LONG_TAG_BITS 2
#define TW_LONG_DELTA_BITS 12
#define TW_LONG_BIAS 64

/* Full record: a kind and 40 bits, mostly the low bits of the time and then a word. */
#define TW_FULL_BYTES 6
#define TW_FULL_TAG 3
#define TW_FULL_TAG_BITS 4
#define TW_FULL_PAYLOAD_BITS 40
#define TW_FULL_TIME_BITS 24

/* Kinds of full record. The first three have the port's number added. */
#define TW_RECORD_WORD 0
#define TW_RECORD_NOTE 4
#define TW_RECORD_COUNT 8 /* events that the port was offered since the start */
#define TW_RECORD_EDGE 12 /* of the tick wire; the word is its new level */
#define TW_RECORD_REPLY 13
#define TW_RECORD_HEARTBEAT 14 /* the whole time; ends its frame and empties the caches */
#define TW_RECORD_START 15     /* the first heartbeat of a measurement */

#define TW_NOTE_LOSS 1
#define TW_NOTE_RESUME 2

#define TW_LINK_HEARTBEAT_BITS 21 /* a heartbeat is due whenever these bits of the time wrap */
#define TW_LINK_REORDER_TICKS 128 /* no record is older than this when a later one passes it */

/* A command is an operation, a register, a 16-bit value, and the inverted XOR of those bytes. */
#define TW_COMMAND_BYTES 5
#define TW_COMMAND_WRITE 0xC5
#define TW_COMMAND_READ 0xCA

#define TW_REGISTER_IDENTITY 0 /* read: ports, link version, port version, one byte each */
#define TW_REGISTER_TICK_KHZ 1 /* read: nominal rate of the timestamps */
#define TW_REGISTER_RUN 2
#define TW_REGISTER_SETTLE 3 /* ticks from a strobe's edge to the sampling of the data */
/* These four have the port's number added. */
#define TW_REGISTER_WIDTH 4
#define TW_REGISTER_EDGES 8   /* of the strobe that count */
#define TW_REGISTER_PINS 12   /* read: the data, then the strobe, then the tick wire */
#define TW_REGISTER_MASKED 16 /* read: events that the mask has dropped since the start */

#define TW_REGISTER_SELF_TEST 20 /* every port sees numbered marks instead of its pins */
#define TW_REGISTER_GENERATOR 21 /* 1 to drive the tick wire, and the run above that bit */
#define TW_REGISTER_MASKING 22   /* a bit for each port whose mask is in use */
#define TW_REGISTER_MASK_ROW 23  /* 256 rows for each port */
#define TW_REGISTER_MASK_BITS 24 /* set bits switch identifiers off; the row moves on */
#define TW_REGISTER_RESTARTED 25 /* read: 1 if a watchdog has made it start anew */

#define TW_EDGES_RISING 1
#define TW_EDGES_FALLING 2
#define TW_EDGES_BOTH 3

#define TW_SELF_TEST_BITS 6 /* a mark comes whenever these bits of the cycle count wrap */

/* Words that the FIFO of the reference probe takes before it starts to drop. */
#define TW_PROBE_FIFO_BITS 11
#define TW_PROBE_FIFO_WORDS 1984
#define TW_PROBE_CLOCK_KHZ 100500

#endif
