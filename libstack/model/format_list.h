// The table of formats. It is included several times, with different meanings of FORMAT.
//
// A row is FORMAT(READER, the members of a struct format). READER is NAME for the `NAME_reader`
// that a file in read/ defines, or `no` for a format that is only refused. A row with both a reader
// and a cure is refused if the reader makes nothing of the file. Earlier rows are tried first.
// clang-format off

// ---- Binary files ----

FORMAT(perf_data, .name = "perf.data", .description = "a perf.data file", .is_binary = true,
       .signs = {MAGIC("PERFILE2"), MAGIC("2ELIFREP")})
FORMAT(jfr, .name = "jfr", .description = "a Java Flight Recorder file", .is_binary = true,
       .signs = {MAGIC("FLR\0")})
FORMAT(no, .description = "a Java heap dump", .is_binary = true,
       .cure = "record allocations with async-profiler's -e alloc -o collapsed",
       .signs = {MAGIC("JAVA PROFILE 1.0.1\0"), MAGIC("JAVA PROFILE 1.0.2\0")})
FORMAT(cpu_by_address, .name = "gperftools-cpu",
       .description = "a gperftools CPU profile", .is_binary = true,
       .signs = {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0"),
                 MAGIC("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3"), MAGIC("\0\0\0\0\0\0\0\3\0\0\0\0")})
FORMAT(no, .description = "a pstats file of Python's cProfile", .is_binary = true,
       .cure = "it has no whole stacks, so record with py-spy record --format raw",
       .signs = {MAGIC("\xfb)\3"), MAGIC("\xfb\xa9\3"), MAGIC("{)\3"), MAGIC("{\xa9\3"),
                 MAGIC("{(\3\0\0\0"), MAGIC("\xfb(\3\0\0\0"), MAGIC("\xfb\xa8\3\0\0\0")})
FORMAT(no, .description = "a Ruby dump, such as stackprof's", .is_binary = true,
       .cure = "convert it with stackprof --json",
       .signs = {MAGIC("\4\b{")})
FORMAT(no, .description = "Austin's MOJO format", .is_binary = true,
       .cure = "convert it with mojo2austin",
       .signs = {MAGIC("MOJ\1"), MAGIC("MOJ\2"), MAGIC("MOJ\3"), MAGIC("MOJ\4")})
FORMAT(no, .description = "the binary form of a Firefox profile", .is_binary = true,
       .cure = "have samply write JSON, with -o profile.json.gz",
       .signs = {MAGIC("\xdc\xdfJSLB")})
FORMAT(no, .description = "a memray capture", .is_binary = true,
       .cure = "record with heaptrack instead",
       .signs = {MAGIC("memray\0")})
FORMAT(no, .description = "a .NET nettrace file", .is_binary = true,
       .cure = "convert it with dotnet-trace convert --format Chromium",
       .signs = {MAGIC("Nettrace\x14\0"), MAGIC("Nettrace\0\0")})
FORMAT(no, .description = "a Windows ETL trace", .is_binary = true,
       .cure = "open it in PerfView, and save its stacks in the Chromium format",
       // The first record, after the header of the first buffer.
       .signs = {MAGIC_AT(72, "\2\0\2\xc0"), MAGIC_AT(72, "\2\0\1\xc0")})
FORMAT(no, .description = "gprof's gmon.out", .is_binary = true,
       .cure = "it has no whole stacks, so record with perf record -g",
       .signs = {MAGIC("gmon\1\0\0\0"), MAGIC("gmon\0\0\0\1")})
FORMAT(no, .description = "a Go execution trace", .is_binary = true,
       .cure = "take a profile from it with go tool trace -pprof=sched",
       .signs = {MAGIC_AT(7, " trace\0\0\0")})
FORMAT(no, .description = "a trace-cmd recording", .is_binary = true,
       .cure = "record the same events with perf record -g -e EVENT",
       .signs = {MAGIC("\x17\b\x44tracing")})
FORMAT(no, .description = "a jitdump", .is_binary = true,
       .cure = "give the perf.data file that goes with it, and --jit-dir",
       .signs = {MAGIC("DTiJ\1\0"), MAGIC("JiTD\0\0")})
FORMAT(no, .description = "a core file", .is_binary = true,
       .cure = "record the running program with stackrecord or perf record -g",
       // ELF's version and padding, and then the type of file in either byte order.
       .signs = {MAGIC("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\4\0"), MAGIC("\177ELF\1\1\1\0\0\0\0\0\0\0\0\0\4\0"),
                 MAGIC("\177ELF\2\2\1\0\0\0\0\0\0\0\0\0\0\4"), MAGIC("\177ELF\1\2\1\0\0\0\0\0\0\0\0\0\0\4")})
FORMAT(no, .description = "an ELF program or library", .is_binary = true,
       .cure = "record the running program with stackrecord or perf record -g",
       .signs = {MAGIC("\177ELF")})
FORMAT(no, .description = "a zip archive", .is_binary = true,
       .cure = "unpack the profile with unzip -p",
       .signs = {MAGIC("PK\3\4"), MAGIC("PK\5\6")})
FORMAT(no, .description = "a tar archive", .is_binary = true,
       .cure = "unpack the profile with tar -xOf",
       .signs = {MAGIC_AT(257, "ustar\0"), MAGIC_AT(257, "ustar  \0")})
FORMAT(no, .description = "a 7z archive", .is_binary = true,
       .cure = "unpack the profile with 7z x -so",
       .signs = {MAGIC("7z\xbc\xaf\x27\x1c")})
FORMAT(no, .description = "xz data", .is_binary = true,
       .cure = "unpack it with xz -dc",
       .signs = {MAGIC("\3757zXZ\0")})
FORMAT(no, .description = "bzip2 data", .is_binary = true,
       .cure = "unpack it with bzip2 -dc",
       .signs = {MAGIC_AT(4, "1AY&SY")})
FORMAT(no, .description = "LZ4 data", .is_binary = true,
       .cure = "unpack it with lz4 -dc",
       .signs = {MAGIC("\4\"M\x18")})
FORMAT(no, .description = "an SQLite database", .is_binary = true,
       .cure = "select its stacks and weights as lines such as `main;work 12`",
       .signs = {MAGIC("SQLite format 3\0")})
FORMAT(no, .description = "a PDF document", .is_binary = true,
       .cure = "give the profile from which it was made",
       .signs = {MAGIC("%PDF-1."), MAGIC("%PDF-2.")})
FORMAT(no, .description = "a picture", .is_binary = true,
       .cure = "give the profile from which it was made",
       .signs = {MAGIC("\x89PNG\r\n"), MAGIC("\xff\xd8\xff")})

// ---- XML ----

FORMAT(svg, .description = "an SVG from FlameGraph or inferno",
       .cure = "it lacks the narrow frames, so give the folded stacks from which it was drawn",
       .signs = {LINES("*<svg *onload=\"init(evt)\"*")})
FORMAT(svg, .name = "svg", .description = "an SVG",
       .signs = {XML_ROOT("svg")})
FORMAT(xctrace, .name = "xctrace", .description = "an export of xctrace",
       .signs = {XML_ROOT("trace-query-result")})
// A page or another document may have one of our graphs inside it.
FORMAT(svg, .description = "an HTML page",
       .cure = "give the profile from which it was made (async-profiler writes one with -o collapsed)",
       .signs = {XML_ROOT("html"), XML_ROOT("HTML")})
FORMAT(svg, .description = "XML of an unknown kind",
       .cure = "export the profile as folded stacks, pprof or a Chrome trace",
       .signs = {XML_ROOT("*")})

// ---- JSON ----

FORMAT(chrome, .name = "chrome", .alias = "cpuprofile",
       .description = "JSON of a trace or a CPU profile",
       .signs = {JSON_KEYS("traceEvents"), JSON_KEYS("stackFrames"), JSON_KEYS("ph"),
                 JSON_KEYS("nodes.callFrame"), JSON_KEYS("nodes samples"),
                 JSON_KEYS("nodes startTime"), JSON_KEYS("head.hitCount"),
                 JSON_KEYS("head startTime"), JSON_KEYS("timeDeltas"),
                 JSON_KEYS(JSON_IS_ARRAY), JSON_KEYS(JSON_IS_UNFINISHED)})
FORMAT(speedscope, .name = "speedscope", .description = "speedscope's JSON",
       .signs = {JSON_KEYS("profiles.unit"), JSON_KEYS("shared.frames")})
FORMAT(firefox, .name = "firefox", .description = "a profile for the Firefox Profiler",
       .signs = {JSON_KEYS("meta.preprocessedProfileVersion"), JSON_KEYS("meta.stackwalk"),
                 JSON_KEYS("threads.stackTable")})
FORMAT(stackprof, .name = "stackprof", .description = "stackprof's JSON",
       .signs = {JSON_KEYS("mode gc_samples")})
FORMAT(heapprofile, .name = "heapprofile", .description = "a V8 heap profile",
       .signs = {JSON_KEYS("head.selfSize")})
FORMAT(no, .description = "a V8 heap snapshot",
       .cure = "it has no stacks, so record allocations with node --heap-prof",
       .signs = {JSON_KEYS("snapshot.meta")})
FORMAT(dhat, .name = "dhat", .description = "a profile of valgrind's DHAT",
       .signs = {JSON_KEYS("dhatFileVersion")})
FORMAT(no, .description = "the JSON of jfr print",
       .cure = "give the recording itself, which is the .jfr file",
       .signs = {JSON_KEYS("recording.events")})
FORMAT(no, .description = "the JSON of a Java thread dump",
       .cure = "run jcmd PID Thread.dump_to_file without -format=json",
       .signs = {JSON_KEYS("threadDump.processId")})
FORMAT(no, .description = "bpftrace's JSON",
       .cure = "run bpftrace without -f json",
       .signs = {JSON_KEYS("type data.probes")})
FORMAT(no, .description = "JSON of an unknown kind",
       .cure = "it has neither traceEvents nor a CPU profile's nodes and samples, so export the "
               "profile as a Chrome trace, pprof or folded stacks",
       .signs = {JSON_KEYS(JSON_IS_FINISHED)})

// ---- Text with telling lines ----

FORMAT(heaptrack, .name = "heaptrack", .description = "heaptrack data",
       .signs = {LINES("v & &\nX *"), LINES("v & &\nx *"), LINES("v & &\nI *")})
FORMAT(callgrind, .name = "callgrind", .alias = "cachegrind",
       .description = "a callgrind or cachegrind profile",
       .signs = {LINES("# callgrind format"), LINES("events: *\nfn=*")})
FORMAT(massif, .name = "massif",
       .description = "a profile of valgrind's massif",
       .signs = {LINES("cmd: *\ntime_unit: *")})
FORMAT(xdebug, .name = "xdebug", .description = "an Xdebug trace",
       .signs = {LINES("TRACE START [*]")})
FORMAT(heap_by_address, .name = "jemalloc",
       .description = "a jemalloc heap profile",
       .signs = {LINES("heap_v2/%")})
FORMAT(no, .description = "the text form of a Go profile",
       .cure = "fetch it with debug=0, or convert it with go tool pprof -proto",
       .signs = {LINES("* profile: total %"), LINES("heap profile: *] @ heap/%"),
                 LINES("--- contention:"), LINES("--- mutex:")})
FORMAT(heap_by_address, .name = "gperftools-heap",
       .description = "a gperftools heap profile",
       .signs = {LINES("heap profile: *] @ *")})
FORMAT(no, .description = "a report of go tool pprof",
       .cure = "give the profile itself, or write it with go tool pprof -proto",
       .signs = {LINES("PeriodType: *\nSamples:"), LINES("-----------+-----*"),
                 LINES("Showing nodes accounting for *"), LINES("~flat~flat*~sum*~cum~cum*")})
FORMAT(no, .description = "the text of jfr print",
       .cure = "give the recording itself, which is the .jfr file",
       .signs = {LINES("*.* {\n  startTime = *")})
FORMAT(no, .description = "a text report of async-profiler",
       .cure = "run it with -o collapsed",
       .signs = {LINES("--- Execution profile ---"), LINES("--- % * (*), % sample*")})
FORMAT(jstack, .name = "jstack", .alias = "jcmd", .description = "a Java thread dump",
       .signs = {LINES("Full thread dump *"), LINES("~java.lang.Thread.State: *"),
                 LINES("\"*\" *Id=% *\n~at *(*)"), LINES("#% \"*\"*\n~*.*(*)"),
                 LINES("Thread %: (state = *)")})
FORMAT(eu_stack, .name = "eu-stack", .description = "the output of eu-stack",
       .signs = {LINES("TID %:\n#0~0x*")})
FORMAT(gdb, .name = "gdb", .alias = "pstack", .description = "a backtrace from gdb or pstack",
       .signs = {LINES("#0  0x& in *"), LINES("#0  * (*\n#1  * (*"), LINES("#0  * (*) at *:%"),
                 LINES("Thread % (*):\n#0  *")})
FORMAT(faulthandler, .name = "faulthandler", .description = "a dump of Python's faulthandler",
       .signs = {LINES("*(most recent call first):")})
FORMAT(goroutines, .name = "goroutines", .description = "a dump of goroutines",
       .signs = {LINES("goroutine % *[*]*:")})
FORMAT(no, .description = "the output of Austin's --full",
       .cure = "record without --full, which gives one weight a line",
       .signs = {LINES("# austin: *\n# mode: full")})
FORMAT(no, .description = "a raw recording of rbspy",
       .cure = "convert it with rbspy report --format collapsed",
       .signs = {LINES("rbspy%")})
FORMAT(no, .description = "a report of Python's cProfile",
       .cure = "it has no whole stacks, so record with py-spy record --format raw",
       .signs = {LINES("~ncalls~tottime~percall~*")})
FORMAT(no, .description = "a log of node --prof",
       .cure = "record with node --cpu-prof",
       .signs = {LINES("v8-version,%,*"), LINES("Statistical profiling result from *")})
FORMAT(no, .description = "the text of perf report",
       .cure = "give the perf.data file itself, or the text of perf script",
       .signs = {LINES("# Overhead~*"), LINES("# Children~Self~*"),
                 LINES("# Samples: * of event*\n# Event count *")})
FORMAT(no, .description = "the text of perf stat",
       .cure = "it has no stacks, so record with perf record -g",
       .signs = {LINES(" Performance counter stats for *")})
FORMAT(no, .description = "a report of gprof",
       .cure = "it has no whole stacks, so record with perf record -g",
       .signs = {LINES("Flat profile:"), LINES("index * time~self~children~called~name")})
FORMAT(ghc, .name = "ghc", .description = "a GHC profile",
       .signs = {LINES("*Time and Allocation Profiling Report*")})
FORMAT(macos_sample, .name = "sample", .description = "a report of macOS sample",
       .signs = {LINES("Analysis of sampling * every *")})
FORMAT(vtune, .name = "vtune", .description = "a VTune report",
       .signs = {LINES("Function Stack*CPU Time*"), LINES("\"Function Stack\"*CPU Time*"),
                 LINES("Function Stack?*:Self*"), LINES("\"Function Stack\"?*:Self*")})
FORMAT(visual_studio, .name = "vsprof", .description = "a call tree from Visual Studio",
       .signs = {LINES("Level?Function Name?*"), LINES("\"Level\"?\"Function Name\"?*")})

// ---- What takes a sniffer to tell, the loosest last ----

FORMAT(pprof, .name = "pprof", .description = "a pprof file", .is_binary = true)
FORMAT(perfetto, .description = "a Perfetto trace", .is_binary = true,
       .cure = "convert it with Perfetto's traceconv json, or traceconv profile")
FORMAT(bpftrace, .name = "bpftrace", .description = "bpftrace output",
       .signs = {HINT("@*["), HINT("@*]: *"), HINT("~@*["), HINT("~@*]: *")})
FORMAT(bcc, .name = "bcc", .description = "the output of a bcc tool",
       .signs = {HINT("~-  * (%)"), HINT("~waker: *"), HINT("*% bytes in % allocations from stack")})
FORMAT(strace, .name = "strace", .description = "strace output",
       .signs = {HINT(" > /*")})
FORMAT(dtrace, .name = "dtrace", .description = "DTrace or SystemTap output",
       .signs = {HINT("              *`*"), HINT(" 0x& : *")})
FORMAT(perf_text, .name = "perf", .description = "perf script text",
       .signs = {HINT("~^~*"), HINT("*: PERF_RECORD_*"), HINT("*~%.%:~*:*")})
FORMAT(folded, .name = "folded", .alias = "events", .description = "folded text")
