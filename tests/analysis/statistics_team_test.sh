# shellcheck shell=bash
# One build is enough: MPI does not pass the leak checker.

# Five locations with several chunks each, and fractions whose plain sum depends on their order.
make_run() {
    awk 'BEGIN {
        srand(1)
        print "time_ns,location,kind,name,job,value"
        for (rank = 0; rank < 5; rank++) {
            print 0 ",rank " rank ",begin,main,,"
            for (i = now = 0; i < 4000 + 1000 * rank; i++) {
                print (now += int(90 * rand())) ",rank " rank ",begin,f" (i + rank) % 3 "," i % 7 ","
                print now ",rank " rank ",counter,load,," rand() / 3
                print (now += int(900 * rand())) ",rank " rank ",end,f" (i + rank) % 3 ",,"
            }
            print now ",rank " rank ",end,main,,"
        }
    }' >run.csv
    tickwire convert run.csv run.twt
    cp run.twt damaged.twt
    printf 'damage' | dd of=damaged.twt bs=1 seek=$(($(wc -c <run.twt) * 2 / 3)) conv=notrunc status=none
}

# agrees KIND RANKS OPTION...
agrees() {
    local launch
    read -ra launch <<<"$(mpi "$1" "$2")"
    tickwire stats "${@:3}" >alone 2>alone.err
    exits 0 "${launch[@]}" tickwire stats "${@:3}"
    cmp out alone
    same "$(grep '^tickwire' err || true)" "$(cat alone.err)"
    [ "$(wc -l <out)" -gt 3 ]
}

test_ranks_give_the_same_bytes_as_one_process() {
    make_run
    agrees openmpi 3 run.twt --json --histogram --imbalance
    agrees openmpi 3 damaged.twt --by path,job --json
    contains err "warning"
    agrees mpich 2 damaged.twt --by rank,path --percentiles 75
    agrees mpich 3 damaged.twt --duration 'begin("f0")' --until 'end("f1")' --match job --across --by path,job --json
    agrees mpich 2 run.twt --up begin --down end --histogram --csv
    agrees mpich 2 run.twt --value value --by 'floor(10 * value)' --json
}

test_one_rank_tells_of_a_limit() {
    local launch
    { echo time_ns,location,kind,name && echo 0,a,mark,m && seq -f %g,b,begin,f 1001; } >run.csv
    read -ra launch <<<"$(mpi mpich 2)"
    refuses "--depth" "${launch[@]}" tickwire stats run.csv --by path
}
