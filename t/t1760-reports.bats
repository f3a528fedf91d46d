#!/usr/bin/env bats
# macOS sample, GHC, VTune, Visual Studio and xctrace. The fixtures are not from those programs:
# they were written by hand in the shape of real reports, and GHC's by the layout in its runtime.
# They hold 60 samples; 200 ticks and 2,000,000 bytes; 2.000001 s; 5,000 samples, or 100% and
# 1,234,568 calls; and 5 samples of 1 ms.
load helpers

SAMPLE=$FIXTURES/inputs/sample/bakery.txt
GHC=$FIXTURES/inputs/ghc
VTUNE=$FIXTURES/inputs/vtune/top-down.csv
VS=$FIXTURES/inputs/vsprof
XCTRACE=$FIXTURES/inputs/xctrace/time-profile.xml

@test "sample: inner frames keep what their callees leave, under a process and a thread" {
    main="bakery;com.apple.main-thread;start;main"
    quietly stackcollapse "$SAMPLE" | is "# unit: samples" "$main 1" "$main;+[Oven shared] 6" \
        "$main;-[Oven bake:at:] 4" "$main;Dough::knead 7" "$main;Dough::knead;[libflour.dylib] 2" \
        "bakery;tid 503;[unknown] 20" "bakery;timer;__semwait_signal 20"
    stackcollapse --srcline "$SAMPLE" | has "main:main.c:9;Dough::knead:dough.cc:31 7"
    stackcollapse --tid "$SAMPLE" | has "bakery-412;timer-502;"
    stackcollapse --level object "$SAMPLE" | has "Kitchen (Beta)"
}

@test "sample: a cut graph and a row that does not fit are reported" {
    head -n 11 "$SAMPLE" >cut.txt
    warns "cut.txt:11: the call graph is cut short" stackcollapse cut.txt
    sed 's/! 4 -/! 6 -/' "$SAMPLE" >bad
    warns "bad:13: the row has more samples than its caller" stackcollapse bad
    weight <out | is 60
    fails "bad:13" stackcollapse --strict bad
}

@test "GHC: -P gives exact ticks and bytes, in columns of characters" {
    quietly stackcollapse "$GHC/counts.prof" | is "# unit: ticks" "MAIN.MAIN 5" "MAIN.MAIN;Main.main 15" \
        "MAIN.MAIN;Main.main;Oven.let it rise 30" "MAIN.MAIN;Main.main;Pâte.pétrir 150"
    stackcollapse --metric bytes "$GHC/counts.prof" | weight | is 2000000
    stackcollapse --srcline "$GHC/counts.prof" | has "Main.main:Main.hs:6;Pâte.pétrir:Pâte.hs:14 150"
    head -n -1 "$GHC/counts.prof" >cut.prof
    warns "the rows add up to 170, but the report's total is 200" stackcollapse cut.prof
    head -n 9 "$GHC/counts.prof" | fails "ends before its tree" stackcollapse
}

@test "GHC: -p gives shares of the totals, and says so" {
    warns "rounded percentages" stackcollapse "$GHC/percentages.prof"
    stackcollapse "$GHC/counts.prof" | cmp out
    warns "+RTS -P" stackcollapse --metric bytes "$GHC/percentages.prof"
    has "Pâte.pétrir 1500000" <out
}

@test "VTune: seconds become ns, however the table was saved" {
    quietly stackcollapse "$VTUNE" >wanted
    is "# unit: ns" "Total;main 250000000" "Total;main;bake 125000000" \
        "Total;main;mix<flour, water> 1125000000" "Total;main;mix<flour, water>;memcpy 500001000" <wanted
    sed -E 's/,([^ ])/;\1/g; s/([0-9])\.([0-9])/\1,\2/g; s/^( +)"/"\1/; s/$/\r/' "$VTUNE" |
        quietly stackcollapse | cmp wanted
    sed -E 's/,([^ ])/\t\1/g' "$VTUNE" | quietly stackcollapse | cmp wanted
}

@test "a number that can be read in two ways is refused, unless an earlier one settles it" {
    heading="Function Stack;CPU Time:Self"
    lines "$heading" "a;1,250" | fails ":2: 1,250 may have a fraction or grouped digits" stackcollapse
    lines "$heading" "a;1.250" | fails "1.250 may have" stackcollapse
    lines "$heading" "a;0,5" "b;1,250" | stackcollapse | has "b 1250000000"
    lines "$heading" "a;0,5" "b;1.250" | stackcollapse | has "b 1250000000000"
    lines "$heading" "a;1 250,5s" "b;1,5E-05" | stackcollapse | is "# unit: ns" "a 1250500000000" "b 15000"
    for number in 12.5% 1,2,3 -1 1.234.5 ""; do
        lines "$heading" "a;$number" | fails "a weight is no number" stackcollapse
    done
    lines "Function Stack,CPU Time:Self,Module" "a,1,5,app" | fails "do not match the headings" stackcollapse
    lines "Function Stack,CPU Time:Total" "a,1" | fails "no column has self weights" stackcollapse
}

@test "the callees of a damaged row are not given to another caller" {
    lines "Function Stack,CPU Time:Self" "a,1" " b,1" " c,?" "  d,1" " e,1" >bad
    warns "skipped 2 damaged records" stackcollapse bad
    is "# unit: ns" "a 1000000000" "a;b 1000000000" "a;e 1000000000" <out
    lines "Function Stack,CPU Time:Self" "a,?" " b,1" | fails "2 of 2 records unreadable" stackcollapse
}

@test "Visual Studio: samples, percentages and calls, with any grouping of digits" {
    quietly stackcollapse "$VS/sampled.csv" >wanted
    is "# unit: samples" "bakery.exe;main 100" "bakery.exe;main;bake 1200" \
        "bakery.exe;main;mix<flour,water> 3700" <wanted
    for mark in . " " "'" $'\xc2\xa0'; do
        sed -E "s/\"([0-9]),([0-9]{3})\"/\\1$mark\\2/g; s/,([^w]|\$)/;\\1/g; s/\\.00;/,00;/g" "$VS/sampled.csv" |
            quietly stackcollapse | cmp wanted
    done
    quietly stackcollapse "$VS/instrumented.csv" | is "# unit: percent" "Bakery.exe;Bakery.Main 12.5" \
        "Bakery.exe;Bakery.Main;Bakery.Dough.Knead 87.5"
    stackcollapse --metric calls "$VS/instrumented.csv" | weight | is 1234568
    head -n -1 "$VS/sampled.csv" | warns "add up to 3800, but the report's total is 5000" stackcollapse
}

@test "reports that were joined are added up" {
    cat "$SAMPLE" "$SAMPLE" | quietly stackcollapse | weight | is 120
    cat "$GHC/counts.prof" "$GHC/counts.prof" | quietly stackcollapse | weight | is 400
    cat "$VS/sampled.csv" "$VS/sampled.csv" | quietly stackcollapse | weight | is 10000
    cat "$VTUNE" "$VTUNE" | quietly stackcollapse | weight | is 4000002000
    cat "$XCTRACE" "$XCTRACE" | fails "give documents as separate files" stackcollapse
}

@test "xctrace: every ref is followed" {
    quietly stackcollapse "$XCTRACE" | is "# unit: samples" "bakery;[unknown] 1" "bakery;main;[bakery] 2" \
        "bakery;main;mix<flour> 2"
    stackcollapse --metric time "$XCTRACE" | weight | is 5000000
    stackcollapse --tid --srcline "$XCTRACE" | has "bakery-412/501;main;mix<flour>:dough.cc:31 2"
    stackcollapse --events "$XCTRACE" | has "state=Running"
    stackcollapse --time 0.0005,0.0025 "$XCTRACE" | weight | is 3
    sed 's/<\(\/\?\)weight/<\1cycle-weight/g; s/time-profile/cpu-profile/' "$XCTRACE" |
        quietly stackcollapse | has "# unit: cycles"
    sed '$!s|<weight ref="8"/><sentinel|<weight>9</weight><sentinel|' "$XCTRACE" |
        warns "give --metric time" stackcollapse
}

@test "xctrace: entities, other tables, unknown refs and cut files are reported" {
    sed '1a <!DOCTYPE trace-query-result [<!ENTITY a "b">]>' "$XCTRACE" |
        fails "entities are not expanded" stackcollapse --format xctrace
    sed 's/time-profile/time-sample/' "$XCTRACE" | fails "neither time-profile nor" stackcollapse
    sed 's/backtrace ref="9"/backtrace ref="8"/' "$XCTRACE" | warns ":5: the row has a bad" stackcollapse
    weight <out | is 4
    head -c -60 "$XCTRACE" | warns "cut short" stackcollapse
    weight <out | is 4
}

@test "FlameGraph's names for these readers work" {
    mkdir bin
    cp "$TOP"/contrib/compat/stackcollapse-{sample.awk,vtune.pl,vsprof.pl} bin
    ln -s "$(command -v stackcollapse)" bin
    bin/stackcollapse-sample.awk MODULES=0 "$SAMPLE" | weight | is 60
    misused "MODULES=1 is not supported" bin/stackcollapse-sample.awk MODULES=1 "$SAMPLE"
    perl bin/stackcollapse-vtune.pl "$VTUNE" | weight | is 2000001000
    bin/stackcollapse-vsprof.pl "$VS/sampled.csv" | weight | is 5000
}
