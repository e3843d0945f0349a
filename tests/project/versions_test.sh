# shellcheck shell=bash
# One build is enough.
# What docs/reference/versions.md promises. No file in tests/samples may change; a new version adds its own.
SAMPLE=$ROOT/tests/samples/version-1
export PROBE=soft

# The folder of the build's lib and include.
prefix() {
    echo "$(dirname "$(command -v tickwire)")/.."
}

peer() {
    python3 "$ROOT/tests/support/peer.py" "$@"
}

# converse NAME COMMAND...: the command is the client of that conversation.
converse() {
    peer "$SAMPLE.$1.conversation" "${@:2}"
}

# build_old [OPTION...]: makes the program 'old' of what this version's headers leave.
build_old() {
    cc "$@" -x c "$SAMPLE.program" -L"$(prefix)/lib" -Wl,-rpath,"$(prefix)/lib" -ltickwire -o old
}

test_a_trace_with_all_that_the_format_has() {
    tickwire dump "$SAMPLE.all.twt" --all --csv 2>err | diff - "$SAMPLE.all.csv"
    contains err "an agent was lost; it has 10 gaps, with 55 events"
    same "$(ask info '[.events, .held_ns, .duration_ns, .origin_ns, .properties.exit_status]' "$SAMPLE.all.twt")" \
        '[8,25,5500,-500,"3"]'
}

test_a_stored_workflow_keeps_its_meaning() {
    same "$(ask workflow '[.spans[] | "\(.name):\(.state):\(.start_ns)+\(.duration_ns)"] | join(" ")' "$SAMPLE.workflow.twt")" \
        "night:completed:0+1000 solve:completed:100+700 solver:ended:110+640 plot:failed:850+50"
    same "$(ask workflow '[.spans[] | .queued_ns // .delay_ns // empty]' "$SAMPLE.workflow.twt")" '[95,50]'
    same "$(ask waits '.patterns[] | select(.total_ns > 0) | [.name, .total_ns]' "$SAMPLE.workflow.twt")" '["late_sender",100]'
}

test_exports_read_back_and_newer_ones_are_refused() {
    local ending
    for ending in json paje sddf vcd otf2; do
        same "$ending $(figures "$SAMPLE.export.$ending")" "$ending Work=2/6000/6000 main=1/13500/9500"
        same "$ending $(ask info '[.lost, .gaps, .clock_error_ns]' "$SAMPLE.export.$ending")" "$ending [12,1,6]"
        tickwire convert "$SAMPLE.twt" "new.$ending" 2>/dev/null
    done
    sed -i 's/\(tickwire\.version"\?:\? "\|tickwire trace \)1/\12/' new.json new.paje new.sddf new.vcd
    python3 -c 'path = "new.def"
before, key, behind = open(path, "rb").read().partition(b"tickwire.version")
open(path, "wb").write(b"2\0".join(before.rsplit(b"1\0", 1)) + key + behind)'
    for ending in json paje sddf vcd otf2; do
        refuses "reads exports of version 1, not 2; install a newer one" tickwire info "new.$ending"
    done
}

test_a_text_may_state_its_version_and_a_newer_one_is_refused() {
    local advice="install a newer one"
    sed 's/^END_FUNCTION_BLOCK/OPTION speed := 2; Tickwire : 1; END_OPTION &/' "$SAMPLE.fcl" >1.fcl
    sed 's/Tickwire : 1/Tickwire : 2/; s/COGS/NOVELTY/' 1.fcl >2.fcl
    same "$(tickwire rules eval 1.fcl queue=5 --json | jq .batch)" 14
    refuses "2.fcl:33: this Tickwire reads rules of version 1, not 2; $advice" tickwire rules eval 2.fcl queue=5

    echo 'digraph { a [time="measured(times.csv)"] }' >m.dot
    printf '# tickwire times 1,\r\n2 us\r\n4 us\r\n' >times.csv
    same "$(tickwire model eval m.dot --method reduce --json | jq '.mean_ns | round')" 3000
    { echo '# tickwire times 2' && cat "$SAMPLE.times.csv"; } >times.csv
    refuses "reads times of version 1, not 2; $advice" tickwire model eval m.dot

    sed '1s/1/2/' "$SAMPLE.checks" >2.checks
    exits 2 tickwire check 2.checks "$SAMPLE.workflow.twt"
    contains err "reads assertions 1, not 2; $advice"
    sed 's/^version 1/version 2/' "$SAMPLE.commands" >2.commands
    refuses "version 1, not '2'; $advice" tickwire batch 2.commands "$SAMPLE.workflow.twt"
    sed 's/^version = 1/version = 2/' "$SAMPLE.gantt" >2.gantt
    refuses "version 1, not 2; $advice" tickwire gantt "$SAMPLE.workflow.twt" -o chart.svg --settings 2.gantt
    sed 's/<wirl version="1"/<wirl version="2"/' "$SAMPLE.wirl.xml" >2.xml
    refuses "version 2, and this Tickwire reads version 1; $advice" tickwire request run.twt 2.xml
    sed '1s/1/2/' "$SAMPLE.key" >2.key
    refuses "reads steering keys of version 1, not 2; $advice" record --steer 2.key -- true
}

test_a_charts_settings_and_a_structure() {
    plot '@0 0..10:Work 10..20:Waiting'
    tickwire gantt run.twt -o chart.svg --settings "$SAMPLE.gantt"
    contains chart.svg "<title>A frame</title>"
    contains chart.svg "Key: Waiting."
    xmllint --noout --schema "$ROOT/docs/schemas/structure.xsd" "$SAMPLE.sirwf"
}

test_a_new_database_has_all_columns_of_the_first() {
    local columns='select t.name, c.name, c.type from sqlite_master t, pragma_table_info(t.name) c'
    cp "$SAMPLE.db" old.db
    tickwire runs add new.db "$SAMPLE.workflow.twt" >/dev/null
    tickwire runs query old.db "$columns" --csv >old
    contains old io_summary,read_bytes
    same "$(tickwire runs query new.db "$columns" --csv | grep -vxFf - old)" ""
}

test_another_releases_checkpoint_is_refused_and_its_trace_is_left() {
    cp "$SAMPLE.workflow.twt" run.twt
    mkdir -m 700 run.twt.resume
    cp "$SAMPLE.checkpoint" run.twt.resume/checkpoint-1
    refuses "another version of Tickwire made run.twt.resume; resume with the one that" tickwire resume run.twt
    cmp run.twt "$SAMPLE.workflow.twt"
    cmp run.twt.resume/checkpoint-1 "$SAMPLE.checkpoint"
}

test_the_libraries_keep_their_interfaces() {
    cc -fsyntax-only -Werror -DTICKWIRE_INLINE -I"$ROOT" -I"$(prefix)/include" -x c "$SAMPLE.interfaces"
    (cd "$(prefix)/lib" && nm -AD --defined-only libtickwire*.so.1) | sed 's/:.* / /' >symbols
    same "$(grep -vxFf symbols "$SAMPLE.symbols")" ""
}

test_an_object_of_version_1_is_recorded_and_a_newer_one_is_named() {
    build_old
    record -- ./old
    same "$(tickwire dump run.twt --csv | tail -n +2 | cut -d, -f3-7)" "begin,main,,old.c,10
mark,result,offset=-3 count=7 load=1.5 at=0x2000,old.c,20
counter,queue,value=9,old.c,30
begin,hooked,,old.cpp,40
end,hooked,,old.cpp,40
end,main,,old.c,10"
    build_old -DVERSION=2
    exits 0 record -- ./old
    contains err "built by another version of Tickwire and was left out (build it again)"
}

test_a_program_that_meets_a_newer_spool_runs_on_and_is_named() {
    build_old
    # shellcheck disable=SC2016 # the recorded shell expands it
    exits 0 record -- sh -c './old && printf "\177" | dd of="$TICKWIRE_SPOOL" bs=1 seek=8 conv=notrunc status=none && ./old'
    contains err "built by another version of Tickwire and was left out (build it again)"
    same "$(info '[.events, .complete, .properties.other_versions]')" '[6,false,"1"]'
}

test_clients_hold_the_conversations_of_version_1() {
    same "$(converse listing tickwire control list run.twt --json | jq -c '[.points[] | [.name, .enabled]]')" \
        '[["main",true],["leaf",false]]'
    refuses "no workflow is called study" converse switching tickwire control disable run.twt leaf --workflow study
    same "$(converse metering tickwire measure 'count(kind == "begin")' --by process live:run.twt --start --json |
        jq -c '[.value, .to_ns, .complete, .values[].label]')" '[5,220,true,"solver"]'
    same "$(converse steering tickwire steer set run.twt batch 32 --key "$SAMPLE.key" | xargs)" "0.000002 s pi1 batch := 32"
    same "$(converse watching tickwire steer watch run.twt queue --json-lines | jq -sc 'map([.time_ns, .value, .lost])')" \
        '[[1000,1.5,3],[2000,-2,0]]'
    same "$(converse feed tickwire dump live:run.twt --all --csv 2>/dev/null | tail -n +2 | cut -d, -f1-5)" "0,solver,begin,work,
100,solver,end,work,
200,solver,gap,,duration_ns=300 lost=4 more_unknown=0 cause=feed
1000,solver,begin,work,
1300,solver,end,work,"
    build_old
    TICKWIRE_MEASUREMENT=1-0 exits 0 converse door ./old
    contains err "runs unrecorded: the recording is over"
}

test_a_client_and_a_recording_of_different_versions_say_so() {
    printf '%s\n' metrics '> 03 00 00 00 01 02 00' >newer
    refuses "speaks version 2 of the protocol, and this Tickwire version 1; use the Tickwire that makes it" \
        peer newer tickwire measure send_volume live:run.twt
    printf '%s\n' feed '< 01 40 00 00 01' '> 02 00 "it speaks version 2"' >newer
    refuses "it refuses this subscriber: it speaks version 2" peer newer tickwire stats live:run.twt

    exits 0 record -- bash -c "python3 '$ROOT/tests/support/peer.py' --ask control '02 01' >control
        python3 '$ROOT/tests/support/peer.py' --ask steering '03 00 00 00 01 02 00' >steering"
    contains control "another version of Tickwire makes the recording; use that one"
    contains steering "another version of Tickwire makes the recording; use that one"
}
