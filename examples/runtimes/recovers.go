package main

import (
	"fmt"
	"os"
)

type node struct{ value int }

//go:noinline
func load(from *node) int { return from.value }

//go:noinline
func lookUp(from *node) int { return load(from) + 1 }

func main() {
	fmt.Println("READY")
	if len(os.Args) > 1 {
		fmt.Println(lookUp(&node{}))
		return
	}
	defer func() { fmt.Println("recovered:", recover()) }()
	fmt.Println(lookUp(nil))
}
