/* Port words: what a program puts on its pins. docs/reference/protocols.md explains the layout.
 *
 * This is the one definition; the build turns its constants into Verilog. Keep each a plain
 * number. */
#ifndef TW_BASE_WIRE_PORT_H
#define TW_BASE_WIRE_PORT_H

#define TW_PORT_VERSION 1

#define TW_PORT_WIDTH_MIN 4
#define TW_PORT_WIDTH_MAX 16

/* The flags are a word's lowest bits, so that they sit on the same pins at every width. */
#define TW_PORT_TAIL_BIT 0 /* the word continues an event */
#define TW_PORT_MORE_BIT 1 /* another word of this event follows */
#define TW_PORT_FLAG_BITS 2

/* An event's bits are its code (kind, then identifier), then its values as LEB128 bytes. */
#define TW_PORT_KIND_BITS 2
#define TW_PORT_KIND_MASK 3
#define TW_PORT_CODE_BITS 14
#define TW_PORT_CONTROL 0
#define TW_PORT_BEGIN 1
#define TW_PORT_END 2
#define TW_PORT_MARK 3

/* This identifier says that the first value is to be added to it. */
#define TW_PORT_ESCAPE 4095
#define TW_PORT_IDENTIFIER_MAX 16777215
#define TW_PORT_VALUES_MAX 8

/* Identifiers of control events, which steer the decoding and are never counted as events. */
#define TW_CONTROL_NOTHING 0     /* what an edge on idle pins reads as */
#define TW_CONTROL_BUILD 1       /* hash of the process's first module */
#define TW_CONTROL_HELD 2        /* nanoseconds for which the port held the program; cause */
#define TW_CONTROL_FORK 3        /* serial number of a fork that is about to happen */
#define TW_CONTROL_ANCHOR 4      /* token: a longjmp may come back here */
#define TW_CONTROL_UNWIND 5      /* token: a longjmp came back */
#define TW_CONTROL_THREAD_END 6  /* no values */
#define TW_CONTROL_PROCESS_END 7 /* no values */
#define TW_CONTROL_DROPPED 8     /* events that the runtime could not keep; since how many ns */
#define TW_CONTROL_VANISHED 9    /* written for a dead thread: it lived until about now */
#define TW_CONTROL_BLOCK 10      /* a task's serial: it waits whenever it does not run */
#define TW_CONTROL_WAKE 11       /* the same: it is ready */
#define TW_CONTROL_TASK_END 12   /* the same: it ends once another task runs */
#define TW_CONTROL_NAME 13       /* a writer's serial, and its name's bytes, seven in a value */
#define TW_CONTROL_SPAN 14       /* what the span of the location does now; a status */
#define TW_CONTROL_WRITER 16     /* and those above: the events that follow are a writer's */

/* On bare metal, a writer's serial is twice its number plus one of these. */
#define TW_WRITER_TASK 0
#define TW_WRITER_HANDLER 1
#define TW_PORT_NESTING_MAX 16 /* of handlers */
#define TW_NAME_VALUE_BYTES 7
#define TW_NAME_VALUES 5

#define TW_SPAN_RUNS 0
#define TW_SPAN_WAITS 1
#define TW_SPAN_ENDS 2
#define TW_SPAN_CONCLUDES 3 /* it ends with the status */

#define TW_HELD_BY_PROBE 0
#define TW_HELD_BY_SPOOL 1

#endif
