# shellcheck shell=bash
# The sanitised build is enough.
# Fuzzy rule bases: one step against fuzzylite and closed forms, their errors, and replays.

sample=$ROOT/tests/samples/version-1.fcl

test_agrees_with_fuzzylite() {
    python3 "$ROOT/tests/analysis/fuzzy_peer.py" 12
}

# gives 'A B...' FILE SETTING...: the outputs, to two decimals.
gives() {
    same "$(tickwire rules eval "${@:2}" --json | jq -r 'map(if . then (. * 100 | round) / 100 else "none" end) | join(" ")')" "$1"
}

test_the_manual_is_right() {
    sed -n '/^(\* Takes/,/^END_FUNCTION_BLOCK/p' "$ROOT/docs/guide/rules.md" | cmp - "$sample"
    same "$(tickwire rules eval "$sample" queue=5 --explain)" "$(sed -n '/^variable  value/,/^size.2/p' "$ROOT/docs/guide/rules.md")"
    same "$(tickwire rules eval "$sample" queue=5 --json | jq -c .)" '{"batch":14}'
    same "$(tickwire rules eval "$sample" queue=5 --json --explain | jq -c '[.degrees.queue.long, .rules[].strength]')" '[0.25,0.75,0.25]'
    tr 'a-z\n' 'A-Z\r' <"$sample" | sed '1s/^/\xEF\xBB\xBF/; s/;/ \/* c *\//g' >saved.fcl
    gives 14 saved.fcl queue=5
}

test_the_standard_has_its_closed_forms() {
    cat >s.fcl <<'END'
FUNCTION_BLOCK s
VAR_INPUT p, q : REAL; edge : INT := 1_0; END_VAR
VAR_OUTPUT once, alarm, scaled, choice, median, wedge, rising, held : REAL; END_VAR
VAR both : REAL; half : REAL := 5e-1; END_VAR
FUZZIFY p TERM up := (0, 0), (edge, 1); TERM two := 2; END_FUZZIFY
DEFUZZIFY once TERM a := 0; TERM b := edge; METHOD : CoGS; END_DEFUZZIFY
DEFUZZIFY scaled TERM a := trape 0 0 1 1; TERM b := (1, 0) (1, 1) (2, 1); METHOD : CoG; END_DEFUZZIFY
DEFUZZIFY choice TERM a := 3; TERM b := 1; TERM c := 2; METHOD : RM; END_DEFUZZIFY
DEFUZZIFY median TERM a := 3; TERM b := 1; TERM c := 2; METHOD : CoA; END_DEFUZZIFY
DEFUZZIFY wedge TERM a := trian 0 0 3; METHOD : CoG; END_DEFUZZIFY
DEFUZZIFY rising TERM s := SShape 0 8; TERM z := ZShape 0 80; TERM c := Concave 0 700; METHOD : COGSS; END_DEFUZZIFY
DEFUZZIFY held TERM a := 1; METHOD : CoGS; DEFAULT := NC; END_DEFUZZIFY
RULEBLOCK first AND : PROD; ACT : PROD; ACCU : MAX;
    RULE 1 : IF p IS up AND q THEN both, wedge IS a;
    RULE 2 : IF NOT (both) OR p IS two THEN alarm WITH half, once IS a WITH 0.25;
    RULE 3 : IF p IS up THEN once IS b, choice IS b, median IS b;
    RULE 4 : IF q THEN once IS b, choice IS a, choice IS c, median IS a, median IS c;
    RULE 5 : IF p IS two THEN held IS a;
    RULE 6 : IF half THEN rising IS c, rising IS z WITH 0.25;
    RULE 7 : IF NOT half OR half OR half THEN rising IS s;
END_RULEBLOCK
RULEBLOCK second OR : MAX; ACCU : NSUM;
    RULE 1 : IF p IS up THEN scaled IS a, scaled IS a; RULE 2 : IF q THEN scaled IS b;
END_RULEBLOCK
RULEBLOCK off ENABLED : FALSE; RULE 1 : IF q THEN held IS a; END_RULEBLOCK
OPTION anything := 1; END_OPTION
END_FUNCTION_BLOCK
END
    # once = 10 * 0.8 / (0.8 + 0.6 / 4); scaled = (1.6 * 0.5 + 0.5 * 1.5) / 2.1;
    # rising = (-4200 + 60) / 8 + 6 * 7 / 8, as the S has 7/8 at three quarters of its way.
    gives "8.42 0.3 0.74 1 2 1 -512.25 none" s.fcl p=8 q=0.5
    gives "8.42 0.3 0.74 1 2 1 -512.25 7" s.fcl p=8 q=0.5 held=7
    # once = 20 * 0.75 / (0.75 + 1 / 4); scaled = (0.2 * 0.5 + 0.75 * 1.5) / 0.95.
    gives "15 0.5 1.29 3 2 1 -512.25 1" s.fcl p=two q=0.75 edge=20
}

test_errors_name_the_line_and_the_way_out() {
    while IFS='|' read -r change message; do
        sed "$change" "$sample" >r.fcl
        refuses "r.fcl:$message" tickwire rules eval r.fcl queue=1
    done <<'END'
s/IS short/IS shrot/|28: queue: there is no term 'shrot'; did you mean 'short'?
s/IF urgent/IF nothing/|30: there is no variable 'nothing'; declare it, or choose from: queue, urgent, batch
s/METHOD/METHDO/|21: 'METHDO' is not known here; did you mean METHOD?
s/(0, 1) (20, 0)/(20, 1) (0, 0)/|14: 'short' goes back from 20 to 0
s/:= 44/:= Triangle 1 2/|20: 'large' has 2 numbers; write Triangle LEFT TOP RIGHT
s/:= 44/:= Triangle 1 2 3/|20: 'large' is no single value
s/IS large/IS large WITH 50/|29: the weight is 50
s/urgent\. \*)//|1: this comment never ends
/END_FUNCTION/d|33: the file ends too early
END
    refuses "add queue=NUMBER" tickwire rules eval "$sample"
    refuses "did you mean 'queue'" tickwire rules eval "$sample" quene=1
    refuses "'1,5' is no finite number" tickwire rules eval "$sample" queue=1,5
    refuses "--key FILE" tickwire rules run "$sample" run.twt
}

test_a_foreign_trace_is_replayed() {
    printf '%s\n' time_ns,location,kind,name,value 0,p,counter,length,0 1000,p,counter,length,5 \
        4000,p,counter,length,30 >t.csv
    exits 0 tickwire rules replay "$sample" t.csv --csv
    contains err "the input 'queue' is bound to nothing, so nothing is decided"
    exits 0 tickwire rules replay "$sample" t.csv --bind queue=length --csv
    same "$(cut -d, -f1,3,5 out | xargs)" "time_ns,queue,batch 0,0,4 1000,5,14 4000,30,44"
    exits 0 tickwire rules replay "$sample" t.csv --bind queue=length --json --interval 1us --from 2us
    same "$(jq -c '[.decisions[].outputs.batch, (.rules[1] | .fired, .mean_strength), .never_fired]' out)" '[14,14,44,3,0.5,["size.3"]]'
    exits 0 tickwire rules replay "$sample" t.csv --bind queue=length
    contains out "3 decisions. Never fired: size.3."
    echo 500,p,counter,batch,9 >>t.csv
    same "$(tickwire rules replay "$sample" t.csv --bind queue=length --csv | cut -d, -f6 | xargs)" "actual:batch 9 9"
}
