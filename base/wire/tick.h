/* Marks on the tick wire. docs/reference/protocols.md explains the layout.
 *
 * This is the one definition; the build turns its constants into Verilog. Keep each a plain
 * number. */
#ifndef TW_BASE_WIRE_TICK_H
#define TW_BASE_WIRE_TICK_H

#define TW_TICK_VERSION 1

/* The first rising edge of mark n is at n periods of global time. */
#define TW_TICK_PERIOD_US 10000

/* Each following interval between edges carries two bits, highest first, as its length. */
#define TW_TICK_UNIT_US 5
#define TW_TICK_BASE_UNITS 2
#define TW_TICK_SYMBOLS 28
#define TW_TICK_EDGES 30

/* The bits: version, the generator's run, the mark's number, and a CRC-16 of those. */
#define TW_TICK_VERSION_BITS 2
#define TW_TICK_RUN_BITS 6
#define TW_TICK_NUMBER_BITS 32
#define TW_TICK_CRC_BITS 16
#define TW_TICK_CRC_POLYNOMIAL 0x1021
#define TW_TICK_CRC_START 0xFFFF

#endif
