# shellcheck shell=bash
# The sanitised build is enough.
# What a user does to a recording that runs on several hosts.
# shellcheck disable=SC2046,SC2119 # a job has several words
. "$ROOT/tests/cluster/job.sh"

start_job() {
    add_hosts a b
    start_recording "$@" -- mpirun -H head,a,b $(job numbered-mpi 100000 1 2000)
    job_goes_on 100 head a b
}

# With its first process, a host loses all others.
all_is_killed() {
    start_job
    job_goes_on 3000 head a b
    kill -KILL "$COLLECTOR" $(cat "/proc/$COLLECTOR/task/"*/children) $(processes head numbered-mpi) $(cat /run/hosts/*)
    soon is_idle
    check_trace --cut 1
    contains run.warning "run.twt"
    same "$(verdict '.stored > 0')" true
}

test_after_sigkill_of_everything_at_most_the_last_second_is_missing() {
    in_cluster all_is_killed
}

interrupted() {
    start_job
    kill -INT -- "-$COLLECTOR"
    soon has_ended "$COLLECTOR"
    export_trace
    same "$(jq -c '[.complete, .locations]' run.json) $(cat run.warning)" '[true,3] '
    check_trace
    nothing_is_left
}

test_ctrl_c_closes_the_trace_with_all_that_was_emitted() {
    in_cluster interrupted
}

restarted() {
    start_job
    trace_catches_up head a b
    kill_collector
    job_goes_on 500 head a b
    resume_recording
    trace_catches_up head a b
    exits 2 tickwire resume run.twt
    stop_job
    collector_ends 0
    check_trace
    nothing_is_left
}

test_a_killed_collector_is_resumed_once_and_loses_nothing() {
    in_cluster restarted
}

# After three seconds an agent gives up its connection, and then its next handshake.
paused() {
    start_job
    kill -STOP "$COLLECTOR"
    sleep 7
    kill -CONT "$COLLECTOR"
    stop_job
    collector_ends 0
    check_trace
    same "$(info .properties.turned_away)" null
}

test_a_collector_that_was_stopped_takes_no_agent_for_a_stranger() {
    in_cluster paused
}

# The trace has a step without a beat from so many locations.
lack_beats() {
    [ "$(tickwire dump run.twt --csv 2>/dev/null | awk -F , '
        $4 == "step" && last[$2] == "begin step" { found[$2] = 1 }
        { last[$2] = $3 " " $4 }
        END { for (location in found) count++; print count + 0 }')" = "$1" ]
}

# status_is FILTER VALUE
status_is() {
    [ "$(ask status "$1" run.twt)" = "$2" ]
}

steered() {
    start_job
    soon status_is '[.ports[] | select(.events_per_second > 0) | "\(.name) \(.host) \(.clock) \(.lost)"] | sort' \
        '["rank 0 head local 0","rank 1 a network 0","rank 2 b network 0"]'
    partition b
    soon status_is '[.agents[] | select(.state == "silent").host]' '["b"]'
    tickwire control disable run.twt beat
    soon lack_beats 2
    heal partition_b
    soon lack_beats 3
    soon status_is '[.agents[].state] | unique' '["measuring"]'
    stop_job
    collector_ends 0
    same "$(info .complete)" true
}

test_status_and_control_reach_every_host_also_after_a_partition() {
    in_cluster steered
}

has_doubtful_file() {
    local file
    for file in run.0*.twt; do
        tickwire info "$file" 2>&1 >/dev/null | grep -q 'not complete.*the agent on b was silent' && return
    done
    false
}

rotated() {
    start_job --rotate 500ms
    partition b
    soon has_doubtful_file
    heal partition_b
    stop_job
    collector_ends 0
    tickwire convert run.0*.twt run.twt
    check_trace
}

test_a_part_names_the_agent_that_it_lacks_and_all_parts_together_lack_nothing() {
    in_cluster rotated
}

saved() {
    start_job --last 1s
    partition b
    soon status_is '[.agents[] | select(.state == "silent").host]' '["b"]'
    tickwire control save run.twt
    soon has_doubtful_file
    heal partition_b
    stop_job
    collector_ends 0
    same "$(info '[.complete, .locations]')" '[true,3]'
}

test_a_flight_recorder_saves_without_a_silent_agent_and_says_so() {
    in_cluster saved
}
