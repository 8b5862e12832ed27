package main

import (
	"fmt"
	"time"
)

func main() {
	fmt.Println("READY")
	time.Sleep(time.Hour)
}
