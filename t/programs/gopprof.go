// Writes cpu.pprof and heap.pprof. usage: gopprof ROUNDS; each round allocates along a new path.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"
)

var kept [][]byte
var sink int

func inlined(n int) int { return n*n ^ sink }

//go:noinline
func spin(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); {
		for i := 0; i < 100000; i++ {
			sink += inlined(i)
		}
	}
}

//go:noinline
func left(path int) { descend(path) }

//go:noinline
func right(path int) { descend(path) }

func descend(path int) {
	if path == 0 {
		kept = append(kept, make([]byte, 64))
	} else if path%2 == 0 {
		left(path / 2)
	} else {
		right(path / 2)
	}
}

func main() {
	runtime.MemProfileRate = 1
	rounds, _ := strconv.Atoi(os.Args[1])
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	pprof.Do(context.Background(), pprof.Labels("stage", "warm up"), func(context.Context) { spin(300 * time.Millisecond) })
	pprof.StopCPUProfile()
	for path := 0; path < rounds; path++ {
		descend(path)
	}
	runtime.MemProfileRate = 0
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.WriteHeapProfile(heap)
}
