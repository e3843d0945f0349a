/* The Raspberry Pi Pico as a probe: what its firmware, its host and its emulation must agree on.
 * docs/hardware/pico.md explains it. */
#ifndef TW_BASE_WIRE_PICO_H
#define TW_BASE_WIRE_PICO_H

/* GPIO numbers. The data pins begin at 0, so that the inputs read as TW_REGISTER_PINS does. */
#define TW_PICO_STROBE_PIN 16
#define TW_PICO_TICK_IN_PIN 17
#define TW_PICO_TICK_OUT_PIN 18
#define TW_PICO_NEARLY_FULL_PIN 19

#define TW_PICO_CLOCK_KHZ 125000
#define TW_PICO_TICK_KHZ 62500
/* The data are sampled no sooner than this after the tick that saw the strobe's edge, */
#define TW_PICO_SETTLE_TICKS 2
/* and the strobe is looked at again so much later. */
#define TW_PICO_BLIND_TICKS 3
#define TW_PICO_SPACING_NS 100
#define TW_PICO_RING_WORDS 16384
#define TW_PICO_QUEUE_BYTES 131072
#define TW_PICO_LINK_BYTES_PER_MS 1000

/* The pair that pid.codes keeps for tests. Other devices have it too, so the name must fit. */
#define TW_PICO_USB_VENDOR 0x1209
#define TW_PICO_USB_PRODUCT 0x0001
#define TW_PICO_USB_NAME "Tickwire probe"
#define TW_PICO_IN_ENDPOINT 0x81
#define TW_PICO_OUT_ENDPOINT 0x02
#define TW_PICO_PACKET_BYTES 64

/* A vendor request without data: restart as the drive that takes a UF2 file. */
#define TW_PICO_REQUEST_BOOT_DRIVE 1

#endif
