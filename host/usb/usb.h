/* Real boards on USB: finding their FTDI bridges, and talking to the gateware behind one. A Pico is
 * its own bridge.
 * docs/hardware/fpga.md says what happens on the bus. */
#ifndef TW_HOST_USB_USB_H
#define TW_HOST_USB_USB_H

#include "base/buffer.h"
#include "base/vector.h"
#include "base/wire/pico.h"

/* What a blank EEPROM is named, and the udev rules know a probe by. */
#define TW_USB_PRODUCT_NAME TW_PICO_USB_NAME

enum {
    TW_USB_FT232H = 0x6014,
    TW_USB_FT2232H = 0x6010,
    TW_USB_PICO = TW_PICO_USB_PRODUCT,
    TW_USB_BOOT_DRIVE = 0x0003, /* an RP2040 in its boot ROM */
    TW_USB_TEXT_BYTES = 128,
    TW_USB_HIGH_SPEED_MBPS = 480,
    TW_USB_ANSWER_MS = 3000, /* for which a board may keep its host waiting */
};

enum tw_usb_status {
    TW_USB_READY,
    TW_USB_ABSENT,
    TW_USB_AMBIGUOUS, /* several bridges have the serial number */
    TW_USB_NO_PERMISSION,
    TW_USB_HELD_BY_KERNEL, /* by a driver such as ftdi_sio */
    TW_USB_HELD_BY_PROGRAM,
    TW_USB_WRONG_MODE, /* the EEPROM does not say 245 FIFO */
    TW_USB_SILENT,     /* the bridge works, but no gateware answers */
    TW_USB_OTHER_VERSION,
    TW_USB_AWAITS_FIRMWARE,
    TW_USB_FAILED,
};

enum tw_usb_mode {
    TW_USB_MODE_UNKNOWN, /* the bridge may not be asked, or a program is using it */
    TW_USB_MODE_BLANK,
    TW_USB_MODE_UART,
    TW_USB_MODE_FIFO,
    TW_USB_MODE_OTHER,
    TW_USB_MODE_NONE, /* it has no EEPROM */
};

/* The driver and the mode are those of the FIFO's channel: an FT2232H's channel B. */
struct tw_usb_device {
    char serial[TW_USB_TEXT_BYTES]; /* empty if it has none */
    char product[TW_USB_TEXT_BYTES];
    char place[32];  /* the bus and the hubs' sockets, such as 1-4.2 */
    char node[32];   /* in /dev */
    char driver[32]; /* empty for none, and "usbfs" for a program */
    uint16_t chip;   /* its USB product number */
    uint8_t bus;
    uint8_t address;
    unsigned speed_mbps;
    bool may_open;
    enum tw_usb_mode mode;
};

struct tw_usb_devices {
    struct tw_usb_device *items;
    size_t count;
    size_t capacity;
};

/* Every FT232H, FT2232H and Pico that is a probe or a drive, by place. It claims none, and sends
 * nothing to one that a program holds. The caller frees the list with TW_FREE. */
bool tw_usb_list(struct tw_usb_devices *devices, struct tw_error *error);

const char *tw_usb_chip_name(uint16_t chip);

static inline bool tw_usb_is_pico(uint16_t chip)
{
    return chip == TW_USB_PICO || chip == TW_USB_BOOT_DRIVE;
}

static inline bool tw_usb_is_slow(const struct tw_usb_device *device)
{
    return !tw_usb_is_pico(device->chip) && device->speed_mbps < TW_USB_HIGH_SPEED_MBPS;
}

/* Zero is a good value for all but the serial number. */
struct tw_usb_settings {
    const char *serial;
    const char *place;    /* if given, this chooses the bridge instead */
    uint16_t chip;        /* that it must be */
    bool takes_over;      /* from a kernel driver, if the EEPROM says FIFO */
    int wake;             /* an eventfd to raise when there is something new to read */
    size_t backlog_bytes; /* unread bytes at which the board is made to wait */
};

struct tw_usb_board;

/* Leaves the probe stopped, with nothing old left to read; a tick generator runs on. From then on
 * a thread takes in all that the board sends. After a failure the board is NULL, and the error
 * names the serial number, the cause and the way out. */
enum tw_usb_status tw_usb_open(struct tw_usb_settings settings, struct tw_usb_board **board,
                               struct tw_error *error);

/* The rest fail once the board is unplugged; reading does so after the last byte. */
bool tw_usb_write(struct tw_usb_board *board, const void *bytes, size_t size,
                  struct tw_error *error);

/* Stops the probe, and throws away what it has sent or still holds, as opening does. */
bool tw_usb_drain(struct tw_usb_board *board, struct tw_error *error);

/* Appends the link's bytes, up to about a mebibyte, and waits so long for the first. A time-out
 * is no failure. */
bool tw_usb_read(struct tw_usb_board *board, struct tw_buffer *bytes, int timeout_ms,
                 struct tw_error *error);

bool tw_usb_write_register(struct tw_usb_board *board, uint8_t address, uint16_t value,
                           struct tw_error *error);

/* Uses up the link's bytes as far as the reply, and perhaps beyond. Whoever wants the records of a
 * running probe writes the command, and finds the reply among them. */
bool tw_usb_read_register(struct tw_usb_board *board, uint8_t address, uint32_t *value,
                          struct tw_error *error);

/* Has the probe fill its FIFO with the self-test pattern while nothing reads it, which raises its
 * 'nearly full' pin until the second call. Between the two it cannot be read. */
bool tw_usb_clog(struct tw_usb_board *board, struct tw_error *error);
bool tw_usb_unclog(struct tw_usb_board *board, struct tw_error *error);

/* Leaves the probe as it is. The board may be NULL. */
void tw_usb_close(struct tw_usb_board *board);

#endif
