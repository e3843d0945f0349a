# shellcheck shell=bash disable=SC2016,SC2034
# Tries the limits of docs/limits.md on files: at the limit the command works, and past it, just or
# far, it says so.
#
# These have their tests in 'make test':
#   rigs                                  tests/host/rig_test.c, plan_test.sh
#   a chain's states; a picture's size    tests/analysis/evaluation_test.sh, model_test.sh
#   classes and labels                    tests/analysis/classes_test.sh
#   the open turns of a loop              tests/analysis/validation_test.sh
# shellcheck source=tests/stress/trying.sh
. "$ROOT/tests/stress/trying.sh"

plot_for 1 'print "0..1000000:work"'
mv run.twt one.twt

expressions() {
    local check='tickwire check in one.twt' deep='500 deep'
    limit 'expression: parentheses' 499 1000000 "$deep" 'echo "assert $(nest $n "(" 1 ")");"' "$check"
    limit 'expression: signs' 499 1000000 "$deep" 'echo "assert $(many $n "- ")1;"' "$check"
    limit 'expression: calls' 499 500000 "$deep" 'echo "assert $(nest $n "abs(" 1 ")");"' "$check"
    limit 'expression: a chain of sums' 500 1000000 "$deep" 'echo "assert 1$(many $n +1);"' "$check"
    limit 'expression: choices' 499 500000 "$deep" 'echo "assert $(many $n "0?0:")1;"' "$check"
    try 'expression: aggregates in each other' 200000 2 in: 'echo "assert $(nest $n "count(" 1 ")");"' "$check"
    takes 'expression: a list' 400000 'echo "never time_ns in ($(many $n "<i>,")7);"' "$check"
    try 'expression: a pattern that nests' 100000 2 nested "echo \"never name ~ '\$(nest \$n '(' a ')')';\"" "$check"
    takes 'expression: a pattern that backtracks' 100 "echo \"never \\\"\$(many \$n a)b\\\" ~ '^(a|aa)+\\\$';\"" "$check"
    limit 'assertions: bytes' $((4 * MIB)) $((100 * MIB)) 'too large' 'padded $n "never 0;"' "$check"
    takes 'assertions: their number' 100000 'many $n "assert count(time > <i>ns) < 9;$NL"' "$check"
    takes 'assertions: their parameters' 100000 'many $n "never parameter.p<i>;$NL"' "$check"
}

descriptions() {
    echo 1 >one.log
    local read='tickwire info --tdl in one.log' HEAD='tdl 1; clock 1 ns; text;' MARK='time 1; mark "m";'
    limit 'TDL: bytes' $((4 * MIB)) $((100 * MIB)) '4 MiB' 'padded $n "$HEAD record { $MARK }"' "$read"
    limit 'TDL: blocks' 199 300000 '200 deep' 'echo "$HEAD record { $(nest $n "if 1 {" "$MARK" "}") }"' "$read"
    try 'TDL: a chain of else' 200000 02 '' 'echo "$HEAD record { $(many $n "if 0 {} else ") { $MARK } }"' "$read"
    limit 'TDL: kinds of file' 255 50000 '256 kinds' \
        'echo "tdl 1; clock 1 ns; file \"one.log\" { text; record { $MARK } } $(many $n "file \"f<i>\" optional { text; record {} }")"' "$read"
    takes 'TDL: variables' 200000 'echo "$HEAD record { $(many $n "v<i> = 1;") $MARK }"' "$read"
    takes 'TDL: maps' 200000 'echo "$HEAD $(many $n "map m<i>;") record { $MARK }"' "$read"
    takes 'TDL: cases' 200000 'echo "$HEAD record { switch 7 { $(many $n "<i> {} ") } $MARK }"' "$read"
    takes 'TDL: tokens' 200000 'echo "$HEAD record { k: int token { $(many $n "<i> t<i>, ") 0 z }; $MARK }"' "$read"
    takes 'TDL: events of a record' 100000 'echo "$HEAD record { time 1; $(many $n "mark \"m<i>\";") }"' "$read"
    limit 'TDL: entries of maps' $((16 * MIB)) $((32 * MIB)) '16,777,216 entries' \
        'padded $MIB "" >large.log; echo "tdl 1; clock 1 ns; map m; binary big; record { skip $MIB; i = 0; repeat $n { m[i] = 1; i = i + 1; } $MARK }"' \
        'tickwire info --tdl in large.log'
    try 'TDL: an endless loop' 1 2 loop 'echo "$HEAD record { while 1 {} }"' "$read"
    takes 'TDL: a text that doubles' 100 'echo "$HEAD record { t = \"x\"; repeat $n { t = t + \"\" + t; } $MARK }"' "$read"
}

metrics() {
    local measure='tickwire measure m$n one.twt --metrics in'
    limit 'metrics: bytes' $((4 * MIB)) $((100 * MIB)) '4 MiB' 'padded $n "metrics 1; metric m$n = run_time;"' "$measure"
    takes 'metrics: definitions' 100000 'echo "metrics 1;"; many $n "metric m<i> = run_time;$NL"' "$measure"
    takes 'metrics: a list of them' 100000 'echo "metrics 1;"; many $n "metric m<i> = run_time;$NL"' 'tickwire measure --list --metrics in'
    takes 'metrics: each in the next' 50 'echo "metrics 1; metric m0 = run_time; $(many $n "metric m<i> = m<h>;")"' "$measure"
    try 'metrics: each in the next' 100000 2 'at most' 'echo "metrics 1; metric m0 = run_time; $(many $n "metric m<i> = m<h>;")"' "$measure"
    try 'metrics: each twice in the next' 60 2 '4096 parts' 'echo "metrics 1; metric m0 = run_time; $(many $n "metric m<i> = m<h> + m<h>;")"' "$measure"
    try 'metrics: arguments that double' 60 2 'put in' \
        'echo "metrics 1; metric f0(x) = count(x); $(many $n "metric f<i>(x) = f<h>(x or x);") metric m$n = f$n(time);"' "$measure"
    try 'metrics: phases in each other' 100000 2 'at most' 'echo "metrics 1; metric m$n = $(nest $n "within(" "time()" ", \"work\")");"' "$measure"
    limit 'metrics: over' 4 10000 'at most' 'echo "metrics 1; metric m$n = $(nest $n "sum(" "time()" " over host)");"' "$measure"
    limit 'metrics: conditions' 64 400 '64 different' 'echo "metrics 1; metric m$n = 0$(many $n " + count(line == <i>)");"' "$measure"
    limit 'metrics: parameters' 15 100000 '16 parameters' 'echo "metrics 1; metric f($(many $n "p<i>, ")q) = 1; metric m$n = run_time;"' "$measure"
    limit 'metrics: intervals' 99999 999999999 '100,000 intervals' \
        'plot_for $n "print \"0..\" n \":work\""; cat run.twt' 'tickwire measure run_time in --interval 1ns'
}

# fuzzy VARIABLES TERMS SETTINGS RULES
fuzzy() {
    echo "FUNCTION_BLOCK f VAR_INPUT x : REAL; $1 END_VAR VAR_OUTPUT y : REAL; END_VAR
        FUZZIFY x TERM a := (0, 0) (1, 1); $2 END_FUZZIFY
        DEFUZZIFY y TERM b := (0, 0) (1, 1) (2, 0); METHOD : COG; $3 END_DEFUZZIFY
        RULEBLOCK r RULE 0 : IF x IS a THEN y IS b; $4 END_RULEBLOCK END_FUNCTION_BLOCK"
}

condition() {
    fuzzy '' '' '' "RULE 1 : IF $1 THEN y IS b;"
}

rules() {
    local step='tickwire rules eval in x=0.5'
    limit 'rules: bytes' $((4 * MIB)) $((100 * MIB)) '4 MiB' 'padded $n "$(fuzzy "" "" "" "")"' "$step"
    limit 'rules: parentheses' 100 1000000 '100 deep' 'condition "$(nest $n "(" "x IS a" ")")"' "$step"
    limit 'rules: NOT' 100 1000000 '100 deep' 'condition "$(many $n "NOT ")x IS a"' "$step"
    limit 'rules: hedges' 8 500000 '8 hedges' 'condition "x IS $(many $n "very ")a"' "$step"
    limit 'rules: variables beside two' 254 100000 '256 variables' 'fuzzy "$(many $n "v<i> : REAL := 0;")" "" "" ""' "$step"
    limit 'rules: terms beside one' 255 100000 '256 terms' 'fuzzy "" "$(many $n "TERM t<i> := <i>;")" "" ""' "$step"
    limit 'rules: a name' 127 1000000 '127 bytes' 'fuzzy "$(many $n v) : REAL := 0;" "" "" ""' "$step"
    limit 'rules: resolution' 100000 1000000000 RESOLUTION 'fuzzy "" "" "RESOLUTION := $n;" ""' "$step"
    takes 'rules: a chain of AND' 300000 'condition "$(many $n "x IS a AND ")x IS a"' "$step --explain"
    takes 'rules: their number' 100000 'fuzzy "" "" "" "$(many $n "RULE <i> : IF x IS a THEN y IS b;$NL")"' "$step --explain"
    takes 'rules: points of a term' 100000 \
        'fuzzy "" "" "TERM c := $(many $n "(<i>, 0) (<i>.5, 1) ");" "RULE 1 : IF x IS a THEN y IS c;"' "$step"
}

# bodies COUNT USES: each graph has so many nodes whose body is the next.
bodies() {
    echo 'digraph { work [time="det(1ms)"] }' >body1.dot
    for ((level = 2; level <= $1; level++)); do
        echo "digraph { $(many "$2" "n<i> [kind=hierarchy, body=\"body$((level - 1)).dot\"] ") }" >body$level.dot
    done
    cat "body$1.dot"
}

models() {
    local read='tickwire validate in one.twt' eval='tickwire model eval in'
    limit 'model: bytes' $((64 * MIB)) $((300 * MIB)) '64 MiB' 'padded $n "digraph { work }"' "$read"
    limit 'model: bodies' 100 2000 '100 deep' 'bodies $n 1' "$eval"
    limit 'model: bodies that double' 19 100 '1,048,576 nodes' 'bodies $n 2' "$eval"
    limit 'model: nodes' $MIB $((6 * MIB)) '1,048,576 nodes' 'echo "digraph { $(many $n "<i> ") }"' "$read"
    limit 'model: terms of a time' 16 50000 terms 'echo "digraph { a [time=\"exp(1ms)$(many $((n - 1)) "+exp(1ms)")\"] }"' "$eval"
    limit 'model: phases' 1000000 1000000000 'to 1000000' 'echo "digraph { a [time=\"erlang($n, 1ms)\"] }"' "$eval"
    limit 'model: braces' 100 1000000 '100 deep' 'echo "digraph $(nest $n "{" work "}")"' "$read"
    local chain='echo "digraph { work$(many $n " -> n<i>") }"'
    takes 'model: a chain in one statement' 2000 "$chain" "$read"
    try 'model: a chain in one statement' 100000 2 'break a chain' "$chain" "$read"
    takes 'model: groups' 100000 'echo "digraph { $(many $n "{ n<i> } ") }"' "$read"
    try 'model: two large groups' 100000 2 '1,048,576 arcs' 'echo "digraph { { $(many $n "a<i> ") } -> { $(many $n "b<i> ") } }"' "$read"
    limit 'model: different attributes' 256 100000 '256 different' 'echo "digraph { $(many $n "n<i> [remark<i>=1] ") }"' "$read"
    limit 'model: a name' $MIB $((10 * MIB)) '1 MiB' 'echo "digraph { $(many $n x) }"' "$read"
    takes 'model: parameters' 100000 'echo "digraph { parameters=\"$(many $n "p<i>=1 ")\"; work }"' "$read"
    takes 'model: measured times' 1000000 'many $n "<i>ns$NL" >times; echo "digraph { a [time=\"measured(times)\"] }"' "$eval"
    limit 'WfFormat: nesting' 199 1000000 '200 deep' \
        'echo "{\"x\": $(nest $n [ "" ]), \"workflow\": {\"tasks\": [{\"name\": \"work\", \"runtime\": 1}]}}"' "$eval"
    limit 'DAX: nesting' 256 1000000 '256' 'echo "<adag><job id=\"a\" name=\"a\" runtime=\"1\"/>$(nest $n "<x>" "" "</x>")</adag>"' "$eval"
    try 'STG: tasks that are only announced' 2000000000 2 in: 'echo "$n${NL}0 0 0"' "$eval"
}

# The rest of a Paje file that 'convert' has written.
paje() {
    tickwire convert --force one.twt one.paje
    cat one.paje
    echo "$1"
}

vcd() {
    echo "\$timescale 1ns \$end $1 \$enddefinitions \$end #0 $2 #10"
}

traces() {
    local info='tickwire info in' EVENT='{"ph":"X","name":"a","ts":1,"dur":1,"pid":1,"tid":1'
    takes 'Chrome: nesting' 997 'echo "[$EVENT},$EVENT,\"args\":$(nest $n [ "" ])}]"' "$info"
    try 'Chrome: nesting' 5000000 02 '1000 deep' 'echo "[$EVENT},$EVENT,\"args\":$(nest $n [ "" ])}]"' "$info"
    try 'Chrome: arguments' 1000000 0 k64= 'echo "[$EVENT,\"args\":{$(many $n "\"k<i>\":1,")\"z\":1}}]"' 'tickwire dump in'
    takes 'Chrome: a name' 50000000 'echo "[$EVENT,\"cat\":\"$(many $((n / 10)) xxxxxxxxxx)\"}]"' "$info"
    takes 'Chrome: open asynchronous spans' 100000 \
        'echo "[$(many $n "{\"ph\":\"b\",\"name\":\"a\",\"cat\":\"c\",\"id\":<i>,\"ts\":<i>,\"pid\":1},")$EVENT}]"' "$info"
    try 'Paje: words' 1000000 0 '256 words' 'paje "$(many $n "1 ")"' "$info"
    takes 'table: columns' 100000 'echo "time_ns,name$(many $n ",c<i>")${NL}1,a$(many $n ,1)"' "$info"
    takes 'table: pairs' 1000000 'echo "time_ns,name,parameters${NL}1,a,$(many $n "k<i>=1 ")"' "$info"
    takes 'SDDF: fields' 100000 \
        'echo "SDDFA${NL}#1: \"a\" { double \"Seconds\"; $(many $n "int \"f<i>\";") };; \"a\" { 1$(many $n ", 1") };;"' "$info"
    try 'SDDF: dimensions' 1000000 02 '' \
        'echo "SDDFA${NL}#1: \"a\" { double \"Seconds\"; int \"f\"$(many $n []); };; \"a\" { 1, $(many $n [1]) $(nest $n { 1 }) };;"' "$info"
    limit 'VCD: bits' 65536 1000000000 65536 'vcd "\$var wire $n ! a \$end" "b1 !"' "$info"
    limit 'VCD: scopes' 2047 1000000 '4096 bytes' 'vcd "$(many $n "\$scope module m \$end ") \$var wire 1 ! a \$end" 1!' "$info"
    takes 'VCD: wires' 100000 'vcd "$(many $n "\$var wire 1 w<i> w<i> \$end ")" "$(many $n "1w<i> ")"' "$info"
    try 'trace: a line without an end' $((200 * MIB)) 2 in: 'head -c $n /dev/zero | tr "\0" x | gzip -1' "$info"
    limit 'trace: locations' $((4 * MIB)) $((8 * MIB)) '4,194,304 locations' 'echo time_ns,location,name; many $n "1,<i>,a$NL"' "$info"
    limit 'trace: names' $((16 * MIB)) $((17 * MIB)) '16,777,216' 'echo time_ns,name; many $n "1,n<i>$NL"' "$info"
    try 'trace: nesting' $MIB 0 '"unfinished":0' 'trace_recursion $n' 'tickwire stats run.twt --json | jq -c .'
    try 'trace: nesting' $((MIB + 1)) 0 '"unfinished":1048576' 'trace_recursion $n' 'tickwire stats run.twt --json | jq -c .'
    takes 'trace: nesting' $((5 * MIB)) 'trace_recursion $n' 'tickwire stats run.twt'
    local buried='plot_for $n "print \"0+a\"; for (i = 0; i < n; i++) print \"1+b\"; print \"2-a\""'
    local strays='tickwire stats run.twt --json | jq "\"strays=\([.activities[].stray_ends] | add)\""'
    try 'trace: activities above one that ends' 4095 0 strays=0 "$buried" "$strays"
    try 'trace: activities above one that ends' 4096 0 strays=1 "$buried" "$strays"
}

analyses() {
    limit 'stats: a call path' 1000 1000000 '1,000 deep' 'trace_recursion $n' 'tickwire stats run.twt --by path'
    limit 'stats: groups beside their activity' 1999999 4000000 '2,000,000 groups' \
        'plot_for $n "for (i = 0; i < n; i++) print i \"..\" i \":a\""' 'tickwire stats run.twt --by time'
    limit 'stats: events that wait' 10000000 12000000 '10,000,000 events' \
        'plot_for $n "for (i = 0; i < n; i++) print i \"/signal\""' "tickwire stats run.twt --duration mark --until end"
    takes 'waits: messages under way' 10000000 'trace_messages $n' 'tickwire waits run.twt'
    try 'waits: messages under way' 10000001 2 '10,000,000 messages' 'trace_messages $n' 'tickwire waits run.twt'
    try 'classifier: streams' 100001 2 '100,000 streams' 'echo time_ns,name,id,offset,size; many $n "<i>,read,<i>,0,1$NL"' \
        'tickwire classify train --stream id -o io.model random=in sequential=in'
    limit 'stats: keys' 6 1000 '6 keys' 'many $n ",line + <i>" | cut -c 2-' 'tickwire stats one.twt --by "$(<in)"'
    limit 'stats: percentiles' 10 1000 '10 at most' 'many $n ",0.<i>1" | cut -c 2-' 'tickwire stats one.twt --percentiles "$(<in)"'
    limit 'chart: width' 14000 4000000000 14000 : 'tickwire gantt one.twt -o out.png --width $n'
    limit 'chart: lanes' 64 4000000000 64 : 'tickwire gantt one.twt -o out.svg --depth $n'
    limit 'chart: calls' 800 4000000000 800 'trace_recursion 1000' 'tickwire chart flame run.twt -o out.svg --depth $n'
    limit 'chart: settings' $((16 * MIB)) $((100 * MIB)) '16 MiB' 'padded $n "[gantt]"' 'tickwire gantt one.twt --settings in'
    takes 'chart: activities in settings' 10000 'trace_names $n; echo "[gantt]"; many $n "activity = f<i>$NL"' 'tickwire gantt run.twt --settings in'
    limit 'sound: seconds' 600 4000000000 600 : 'tickwire sound one.twt -o out.wav --length ${n}s'
    limit 'command file: analyses' 256 100000 '256 analyses' 'many $n "stats$NL"' 'tickwire batch in one.twt'
    limit 'command file: bytes' $MIB $((100 * MIB)) '1 MiB' 'padded $n stats' 'tickwire batch in one.twt'
    try 'command file: words' 100000 2 '1024 words' 'echo "stats $(many $n "--csv ")"' 'tickwire batch in one.twt'
    try 'classifier: bytes' $((100 * MIB)) 2 '1 MiB' 'padded $n x' 'tickwire classify run in one.twt'
    limit 'runs: parameters' 31 200 'parameters at most' 'many $n "--param p<i>=1 "' 'tickwire runs add runs.db one.twt --again $(<in)'
    limit 'runs: a query' $((16 * MIB)) $((100 * MIB)) '16 MiB' 'padded $n "select 1"' 'tickwire runs query runs.db - <in'
    try 'runs: an attribute' 1 2 '256 MiB' : 'tickwire runs add runs.db one.twt --attribute a=@/dev/zero'
    limit 'runs: rows of a table' 1000000 1000000000000 --csv \
        'echo "with recursive c(x) as (select 1 union all select x + 1 from c where x < $n) select x from c"' 'tickwire runs query runs.db - <in'
    try 'viewer: locations' 200001 2 '200,000 locations' 'echo time_ns,location,name; many $n "1,<i>,a$NL"' 'tickwire view in --port 0'
    try 'requests: their number' 10001 2 '10000 requests' 'echo "<wirl>$(many $n "<start/>")</wirl>"' 'tickwire request none.twt in'
    try 'requests: nesting' 500000 2 256 'echo "<wirl>$(nest $n "<x>" "" "</x>")</wirl>"' 'tickwire request none.twt in'
    try 'requests: attributes' 300000 2 '1000 attributes' 'echo "<wirl $(many $n "a<i>=\"\" ")/>"' 'tickwire request none.twt in'
    try 'requests: bytes' 1 2 '4 MiB' : 'tickwire request none.twt /dev/zero'
}

programs() {
    echo 'int main(void) { return 0; }' >main.c
    local build='tickwire cc --points in -c main.c' compile='tickwire cc -x c -c in -o in.o'
    limit 'points: rules' 20000 500000 '20000 rules' 'many $n "function f<i>$NL"' "$build"
    limit 'points: a line' 4096 1000000 '4096 bytes' 'echo "function $(many $((n - 9)) f)"' "$build"
    limit 'points: bytes' $((16 * MIB)) $((100 * MIB)) '16 MiB' 'padded $n "function main"' "$build"
    takes 'C: blocks' 10000 'echo "void f(void) $(nest $n { "" })"' "$compile"
    takes 'C: a chain of else' 5000 'echo "int f(int x) { $(many $n "if (x == <i>) return <i>; else ") return 0; }"' "$compile"
    takes 'C: a chain of sums' 30000 'echo "int f(int x) { return x$(many $n " + x"); }"' "$compile"
    takes 'C: cases' 20000 'echo "int f(int x) { switch (x) { $(many $n "case <i>: ") return 1; } return 0; }"' "$compile"
    try 'C: a response file that names itself' 1 2 'response files' 'echo @in' 'tickwire cc @in'
    limit 'span: a name' 255 100000 '255 bytes' 'many $n x' 'tickwire span "$(<in)" -- true'
}

viewer() {
    local view='"$ROOT/tests/stress/view.sh" one.twt'
    local notes='echo "{\"version\": 1, \"notes\": [$(many $((n - 1)) "{\"time_ns\": -<i>, \"text\": \"$(many 4000 x)\"},")'
    limit 'notes: their number' 10000 20000 '10,000 notes' "$notes"'{\"time_ns\": 0, \"text\": \"\"}]}"' "$view --notes in -- notes"
    limit 'notes: a text' 4000 $((100 * MIB)) '4,000 bytes' \
        'echo "{\"version\": 1, \"notes\": [{\"time_ns\": 0, \"text\": \"$(padded $n x | tr "\n" x)\"}]}"' "$view --notes in -- notes"
    limit 'editor: bytes' $((8 * MIB)) $((60 * MIB)) '8 MiB' 'padded $n "digraph { work }" >edited.dot' "$view edited.dot -- model"
    limit 'editor: files' 500 5000 '500 files' \
        'echo "digraph {}" >edited.dot; jq -n --argjson n $n "{files: ({\"edited.dot\": \"digraph { \([range(1; \$n) | \"n\(.) [kind=hierarchy, body=\\\"f\(.).dot\\\"]\"] | join(\" \")) }\"}
            + ([range(1; \$n) | {\"f\(.).dot\": \"digraph { work }\"}] | add))}"' "$view edited.dot -- 'model/save @in'"
}

expressions
descriptions
metrics
rules
models
traces
analyses
programs
viewer
[ $failures = 0 ]
