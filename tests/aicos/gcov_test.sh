# shellcheck shell=bash
# The sanitised build is enough.
# Other people's programs behave as before, and each function's count is the one that gcov gives.
# shellcheck source=tests/aicos/gcov.sh
. "$ROOT/tests/aicos/gcov.sh"

test_enough_from_zlib() {
    cp /usr/share/doc/zlib1g-dev/examples/enough.c .
    compare_with_gcov enough.c 60 6 12
    same "$(info '.events > 900000')" true
}

test_stb_image() {
    cp /usr/include/stb/stb_image.h "$ROOT/tests/programs/decode.c" .
    cc "$ROOT/tests/programs/encode.c" -lm -o encode
    ./encode
    compare_with_gcov decode.c picture.{png,jpg,bmp,tga}
    same "$(stats '.activities | length > 80')" true
}
