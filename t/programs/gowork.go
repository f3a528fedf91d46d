// A workload with many distinct deep stacks: it parses, checks and prints parts of Go's own library.
// usage: gowork SECONDS
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

var packages = []string{"go/types", "net/http", "encoding/json", "regexp/syntax", "text/template",
	"math/big", "go/printer", "database/sql", "compress/flate", "time", "reflect", "fmt"}

var exported = regexp.MustCompile(`func (\([^)]*\) )?[A-Z]\w*`)

func parse(set *token.FileSet, name string) (files []*ast.File) {
	paths, _ := filepath.Glob(filepath.Join(runtime.GOROOT(), "src", name, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		if file, err := parser.ParseFile(set, path, nil, parser.ParseComments); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func publish(set *token.FileSet, file *ast.File) {
	var text bytes.Buffer
	format.Node(&text, set, file)
	head := text.String()
	if len(head) > 4000 {
		head = head[:4000]
	}
	index, _ := json.Marshal(exported.FindAllString(head, -1))
	packed, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed)
	packed.Write(index)
	packed.Close()
}

func process(name string) {
	set := token.NewFileSet()
	files := parse(set, name)
	checker := types.Config{Error: func(error) {}}
	checker.Check(name, set, files, &types.Info{Types: map[ast.Expr]types.TypeAndValue{}})
	for _, file := range files {
		publish(set, file)
	}
}

func main() {
	seconds, _ := strconv.ParseFloat(os.Args[1], 64)
	end := time.Now().Add(time.Duration(seconds * float64(time.Second)))
	debug.SetGCPercent(400)
	var workers sync.WaitGroup
	for worker := 0; worker < 2; worker++ {
		workers.Add(1)
		go func(next int) {
			defer workers.Done()
			for ; time.Now().Before(end); next++ {
				process(packages[next%len(packages)])
			}
		}(worker * len(packages) / 2)
	}
	workers.Wait()
}
