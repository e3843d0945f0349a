# shellcheck shell=bash
# One build is enough.
# Installations and packages of the build under test.
BUILT=$(realpath "$(dirname "$(command -v tickwire)")/..")
export PROBE=soft

# installing SCRIPT ARGUMENT...
installing() {
    (cd "$ROOT" && "make/install/$1.sh" "${@:2}")
}

write_program() {
    cat >app.c <<'END'
#include <tickwire.h>
static void load(void) {}
static void solve(void) { TW_MARK("solved"); }
int main(int argc, char **argv)
{
    (void)argv;
    if (argc == 1)
        load();
    solve();
}
END
}

# Prints the links of a folder's pages that lead to no file, or to no heading.
broken_links() {
    python3 - "$1" <<'END'
import pathlib, re, sys
for page in pathlib.Path(sys.argv[1]).rglob("*.md"):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or anchor and anchor not in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
                for title in re.findall(r"^#+ (.*)", target.read_text(), re.M)]:
            print(page, path, anchor)
END
}

test_a_moved_installation_does_the_main_job_and_can_be_removed() {
    refuses "must begin with a slash" installing install "$BUILT" "" here
    installing install "$BUILT" "$PWD/stage" /opt/tickwire
    mv stage/opt/tickwire moved
    contains moved/lib/systemd/system/tickwire-agent@.service '"/opt/tickwire/bin/tickwire-agent"'
    same "$(find moved -lname '/*' ! -name 'libgomp.so.1')$(objdump -p moved/bin/tickwire moved/lib/*.so.1 | grep -E 'R(UN)?PATH' || true)" ""
    for library in moved/lib/*.so.1; do
        same "$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')" "${library##*/}"
    done
    PATH=$PWD/moved/bin:/usr/bin:/bin
    # Under /usr, the system's own headers lie there, which neither a cross-compiler nor C++ may meet first.
    echo '#error not for this compiler' | tee moved/include/stdint.h >moved/include/stdlib.h
    printf '#include <cstdlib>\n#include <tickwire_steer.h>\n' >standard.cpp
    tickwire-c++ -c standard.cpp
    echo '#include <stdint.h>' >firmware.c
    TICKWIRE_CC=arm-none-eabi-gcc tickwire cc -c firmware.c
    rm moved/include/std{int,lib}.h
    write_program
    strace -f -qq -e trace=%file -o calls sh -ec 'tickwire cc app.c -o app
        tickwire record -q --probe sim -o run.twt -- tickwire span step -- ./app
        tickwire gantt run.twt -o run.svg'
    same "$(grep -F -e "\"$BUILT/" -e "\"$ROOT/" calls || true)" ""
    same "$(counts)" "application app=1 load=1 main=1 solve=1 step=1"
    # shellcheck disable=SC2046 # flags are words
    cc app.c -o marked $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs tickwire)
    record -- ./marked
    same "$(events 'map(.name)')" '["solved"]'

    same "$(cat moved/share/man/man1/*.1 | groff -man -ww -z 2>&1)" ""
    same "$(broken_links moved/share/doc/tickwire)" ""
    groff -man -Tascii -P-cbu moved/share/man/man1/tickwire-steer-set.1 >page
    contains page "tickwire steer set RUN.twt TAGS VALUE --key FILE"
    # shellcheck disable=SC1091 # it is checked where it lies
    . moved/share/bash-completion/completions/tickwire
    for typed in "gan=gantt" "help wa=waits" "steer w=watch" "steer set --ho=--hold" "gantt --lev=--level" "record -- ls --="; do
        read -ra COMP_WORDS <<<"tickwire ${typed%=*}"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        set +e
        _tickwire tickwire
        set -e
        same "${COMPREPLY[*]}" "${typed#*=}"
    done

    touch moved/bin/old moved/share/tickwire/own
    echo bin/old >>moved/share/tickwire/installed/tools
    installing install "$BUILT" "" "$PWD/moved" tools
    [ ! -e moved/bin/old ]
    installing uninstall "" "$PWD/moved"
    same "$(find moved ! -type d)" moved/share/tickwire/own
}

test_cmake_instruments_a_target_and_validates_it() {
    write_program
    echo 'digraph { load -> solve }' >app.dot
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(trial C)
find_package(Tickwire 0.1 REQUIRED)
add_executable(app app.c)
tickwire_instrument(app MODEL app.dot)
add_executable(marked app.c)
target_link_libraries(marked Tickwire::runtime)
enable_testing()
tickwire_add_validation(right MODEL app.dot COMMAND app OPTIONS --causal)
tickwire_add_validation(wrong MODEL app.dot COMMAND app lazily)
END
    exits 0 cmake -B out.d -DCMAKE_PREFIX_PATH="$BUILT"
    exits 0 cmake --build out.d
    exits 0 ctest --test-dir out.d -R '^right$'
    exits 8 ctest --test-dir out.d -R '^wrong$' --output-on-failure
    contains out "'load'"
    record -- out.d/marked
    same "$(events 'map(.name)')" '["solved"]'
}

test_cmake_instruments_a_target_that_is_already_built() {
    echo 'void load(void) {} int main(void) { load(); }' >app.c
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(trial C)' 'add_executable(app app.c)' >CMakeLists.txt
    exits 0 cmake -B out.d -DCMAKE_PREFIX_PATH="$BUILT"
    exits 0 cmake --build out.d
    printf '%s\n' 'find_package(Tickwire REQUIRED)' 'tickwire_instrument(app)' >>CMakeLists.txt
    exits 0 cmake -B out.d
    exits 0 cmake --build out.d
    record -- out.d/app
    same "$(all_counts)" "load=1 main=1"
}

test_cmake_lets_plain_programs_link_an_instrumented_library() {
    echo 'void load(void) {} void solve(void) {}' >steps.c
    echo 'void load(void), solve(void); int main(void) { load(); solve(); }' >app.c
    echo 'digraph { load -> solve }' >app.dot
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(trial C)
find_package(Tickwire REQUIRED)
add_library(steps STATIC steps.c)
tickwire_instrument(steps MODEL app.dot)
add_executable(plain app.c)
target_link_libraries(plain steps)
add_executable(app app.c)
target_link_libraries(app steps)
tickwire_instrument(app MODEL app.dot)
add_executable(alone EXCLUDE_FROM_ALL app.c)
add_library(bare STATIC EXCLUDE_FROM_ALL steps.c)
target_link_libraries(alone bare)
tickwire_instrument(alone MODEL app.dot)
END
    exits 0 cmake -B out.d -DCMAKE_PREFIX_PATH="$BUILT"
    exits 0 cmake --build out.d
    for program in plain app; do
        rm -f run.twt
        record -- out.d/$program
        same "$(counts)" "load=1 solve=1"
    done
    same "$(readelf --dynamic out.d/app | grep -c libtickwire || true)" 0
    exits 2 cmake --build out.d --target alone
    contains err "if it is in a library"
}

test_a_standing_agent_goes_on_when_its_installation_is_replaced() {
    installing install "$BUILT" "" "$PWD/own" >/dev/null
    same "$(own/bin/tickwire-agent --version)" "$(tickwire --version)"
    refuses "see 'tickwire-agent --help'" own/bin/tickwire-agent --port 1
    own/bin/tickwire-agent --listen localhost:0 2>log &
    trap 'kill %1' EXIT
    eventually grep -q listens log
    installing install "$BUILT" "" "$PWD/own" agent >/dev/null
    write_program
    tickwire cc app.c -o app
    record --agents "$(sed -n 's/.*listens on //p' log)" -- ./app
    same "$(counts)" "load=1 main=1 solve=1"
}

test_the_firmware_example_says_that_it_needs_the_sources() {
    mkdir examples
    cp -r "$ROOT/examples/tasks" examples
    exits 2 examples/tasks/build.sh
    contains err "from Tickwire's sources"
}

test_the_packages_share_out_the_files_and_a_node_needs_only_the_first() {
    installing deb "$BUILT" "$PWD" >/dev/null
    for package in ./*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -t | sed -n '\|/$|d; \|/copyright$|d; s/\.gz$//; s|^\./usr/||p'
    done | sort >packed
    installing files "$BUILT" | cut -f 3 | sort | diff - packed
    dpkg-deb --field tickwire-runtime_*.deb Depends >needs
    contains needs libzmq5
    same "$(grep -cE 'cairo|clang|mpi|gvc|tickwire' needs || true)" 0

    dpkg-deb --control tickwire-agent_*.deb scripts
    mkdir -p etc/systemd/system/multi-user.target.wants
    touch etc/systemd/system/multi-user.target.wants/{other,tickwire-agent@a}.service
    DPKG_ROOT=$PWD DPKG_MAINTSCRIPT_NAME=postrm scripts/postrm purge
    same "$(ls etc/systemd/system/multi-user.target.wants)" other.service

    # The program finds its runtime and its wrappers when all other files have gone.
    for package in ./*.deb; do
        dpkg-deb --extract "$package" all
    done
    dpkg-deb --extract tickwire-runtime_*.deb node
    write_program
    all/usr/bin/tickwire cc --shared-runtime app.c -o app
    all/usr/bin/tickwire record -q -o run.twt -- sh -c 'mv all away && mv node all && ./app'
    same "$(counts) $(info .complete)" "load=1 main=1 solve=1 true"
}
