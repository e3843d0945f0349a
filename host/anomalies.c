#include "host/anomalies.h"

const struct tw_anomaly_kind tw_anomaly_kinds[TW_ANOMALIES] = {
    [TW_ANOMALY_LINK_DAMAGE] = {"link_damage", "bytes from a probe were damaged or missing", false},
    [TW_ANOMALY_BAD_MARK] = {"bad_marks", "a tick mark was damaged and left out of the clock's fit",
                             false},
    [TW_ANOMALY_HOLDOVER] = {"holdovers",
                             "a probe went without tick marks for a while, so its clock error grew",
                             false},
    [TW_ANOMALY_TICK_RESTART] =
        {"tick_restarts", "the tick generator started again, and the time between was estimated",
         false},
    [TW_ANOMALY_LATE_JOIN] = {"late_joins", "a probe joined the tick wire late", false},
    [TW_ANOMALY_UNPLUGGED] = {"unplugged", "a probe was unplugged, or fell silent", false},
    [TW_ANOMALY_WATCHDOG] = {"watchdog_restarts",
                             "a probe had stopped, and its watchdog restarted it", false},
    [TW_ANOMALY_UNDESCRIBED] = {"undescribed_points",
                                "a point had no description, and is named by its identifier",
                                false},
    [TW_ANOMALY_OTHER_BUILD] = {"other_builds",
                                "a location's descriptions belong to another build of its program, "
                                "so its names may be wrong",
                                false},
    [TW_ANOMALY_NO_MPI_WRAPPER] =
        {"no_mpi_wrapper",
         "a process's MPI calls went unrecorded, since this Tickwire has "
         "no wrapper for its MPI; install the headers of that Open MPI or "
         "MPICH, and run 'make' again",
         false},
    [TW_ANOMALY_NO_OPENMP_WRAPPER] = {"no_openmp_wrapper",
                                      "a process's OpenMP constructs went unrecorded, since this "
                                      "Tickwire was built without omp-tools.h; install libomp-dev, "
                                      "and run 'make' again",
                                      false},
    [TW_ANOMALY_GOMP] = {"libgomp",
                         "a process's OpenMP constructs went unrecorded, since GCC's library does "
                         "not report them; --wrap auto,gomp runs it on LLVM's, which its computer "
                         "must have (libomp5)",
                         false},
    [TW_ANOMALY_DEEP_OPENMP] = {"deep_openmp",
                                "a process had more than 128 OpenMP constructs in each other, and "
                                "the inner ones were left out",
                                true},
    [TW_ANOMALY_HIGH_DESCRIPTOR] =
        {"high_descriptors",
         "a process had a file with a descriptor above 65,535, and the calls on that were left out",
         true},
    [TW_ANOMALY_NO_ROOM] = {"refusals",
                            "a process, thread, library or agent found no room and was left out "
                            "(see --spool-size and ulimit -v)",
                            true},
    [TW_ANOMALY_OTHER_VERSION] = {"other_versions",
                                  "a program was built by another version of Tickwire and was left "
                                  "out (build it again)",
                                  true},
    [TW_ANOMALY_STILL_RUNNING] = {"still_running",
                                  "the recording was stopped while an instrumented process ran",
                                  true},
    [TW_ANOMALY_NO_PINS] = {"no_pins", "a process could not use its pins, and ran unrecorded",
                            true},
    [TW_ANOMALY_SHUT_OUT] =
        {"shut_out", "a thread lost its last events, because a stopped process held its port",
         true},
    [TW_ANOMALY_STRAY_EVENT] = {"stray_events",
                                "a port carried an event that no program of this recording wrote "
                                "(run 'tickwire doctor')",
                                true},
    [TW_ANOMALY_SILENT_PORT] = {"silent_ports",
                                "a thread wrote to its pins, but nothing arrived at the probe "
                                "(run 'tickwire doctor')",
                                true},
    [TW_ANOMALY_NO_COUNTER] = {"no_counter",
                               "this computer's cycle counter is not known to be stable, so events "
                               "read the slower system clock, as with --clock system",
                               false},
    [TW_ANOMALY_COUNTER_FAILED] = {"counter_failed",
                                   "Linux found the cycle counter unstable during the recording, "
                                   "so times may be beyond their bound (use --clock system)",
                                   false},
    [TW_ANOMALY_LOST_AGENT] = {"lost_agents",
                               "an agent was lost, and its computer has gaps from then on", true},
    [TW_ANOMALY_MISSING_RANK] = {"missing_ranks",
                                 "a rank of an MPI job is not in the trace (on another computer it "
                                 "needs Tickwire, and perhaps 'record --listen')",
                                 true},
    [TW_ANOMALY_TURNED_AWAY] = {"turned_away",
                                "a stranger came to the collector's port, and was turned away",
                                false},
    [TW_ANOMALY_RESUMED] = {"resumed",
                            "the collector was started again, and went on from its last checkpoint",
                            false},
    [TW_ANOMALY_UNCOUNTED] = {"counter_faults",
                              "a thread's counters could not be opened, or the program closed "
                              "them, so their totals are too low (see ulimit -n)",
                              false},
    [TW_ANOMALY_CLOCK_JUMP] = {"clock_jumps",
                               "a host's clock jumped against global time, as over a suspension, "
                               "so times just after that may be beyond their bound",
                               false},
    [TW_ANOMALY_NO_TIME_DEVICE] = {"no_time_device",
                                   "a host could not read the device of --time, and used round "
                                   "trips instead",
                                   false},
    [TW_ANOMALY_BAD_TIME_DEVICE] = {"bad_time_devices",
                                    "a host left the device of --time, which had jumped or "
                                    "contradicted the round trips (is it synchronised?)",
                                    false},
    [TW_ANOMALY_OTHER_WIRE] =
        {"other_wires",
         "an agent's boards did not see the generator's marks, so their "
         "times are only as good as USB and the network (check the tick wire)",
         false},
    [TW_ANOMALY_UNBOUNDED] = {"unbounded_batches",
                              "events may be off by more than the 4.29 s that a bound can state",
                              false},
    [TW_ANOMALY_NO_BACKLOG_FILE] = {"no_backlog_file",
                                    "an agent could not make a file for its backlog, and had only "
                                    "its memory for that (see --backlog-dir)",
                                    false},
};
