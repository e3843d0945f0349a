# Works out the FT232H's set-up and hold budget from nextpnr's SDF file, which nextpnr itself does
# not check, and fails if a margin is negative. docs/hardware/fpga.md explains the figures.
BEGIN {
    # Nanoseconds, from the FT232H's data sheet.
    period = 16.67; chip_delay = 9; chip_setup = 7.5
    # From the iCE40 HX's, for a pad's own register on a global clock pin.
    pad_setup = -0.43; pad_hold = 2.38; pad_delay = 5.41
    # Wires of 15 cm that differ by 5 cm at most.
    wire = 0.75; skew = 0.25
}

function first_ns(text) {
    sub(/^\(/, "", text)
    return (text + 0) / 1000
}

function link(from, to, ns) {
    target[from, ++fanout[from]] = to
    delay[from, fanout[from]] = ns
}

function follow(pin, ns,    i) {
    if (pin in setup) {
        if (!ends++ || ns < shortest) shortest = ns
        if (ns + setup[pin] > longest) longest = ns + setup[pin]
    }
    for (i = 1; i <= fanout[pin]; i++) follow(target[pin, i], ns + delay[pin, i])
}

function report(name, needed, allowed) {
    printf "%-14s needs %5.2f ns of %5.2f ns: margin %.2f ns\n", name, needed, allowed, allowed - needed
    if (needed > allowed) failed = 1
}

$1 == "(INSTANCE" { cell = substr($2, 1, length($2) - 1) }
$1 == "(IOPATH" && $2 !~ /CLK/ { link(cell "/" $2, cell "/" $3, first_ns($4)) }
$1 == "(SETUPHOLD" { setup[cell "/" substr($3, 1, length($3) - 1)] = first_ns($6) }
$1 == "(INTERCONNECT" {
    link($2, $3, first_ns($4))
    if ($2 ~ /^(usb_|link_pads).*\/D_IN_0$/ && $2 !~ /clock_pad/) inputs[$2] = 1
}

END {
    for (pin in inputs) {
        follow(pin, 0)
        pins++
    }
    if (pins != 10 || ends < pins) {
        print "The FT232H's ten inputs were not all found." > "/dev/stderr"
        exit 1
    }
    report("input set-up", pad_setup + longest + skew, period - chip_delay)
    report("input hold", pad_hold + skew, shortest)
    report("output set-up", pad_delay + 2 * wire, period - chip_setup)
    exit failed
}
