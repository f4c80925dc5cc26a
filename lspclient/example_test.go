package lspclient_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/sextant-nav/sextant/lspclient"
)

// Ask gopls where a name is defined.
func Example() {
	ctx := context.Background()
	client, err := lspclient.Start(ctx, lspclient.Config{
		Cmd:     exec.Command("gopls"),
		Folders: []string{"/src/shop"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = client.Close() }()

	const path = "/src/shop/api/cart.go"
	text, err := os.ReadFile(path)
	if err == nil {
		err = client.Open(ctx, path, "go", string(text))
	}
	var targets []lspclient.Location
	if err == nil {
		targets, err = client.Definition(ctx, path, lspclient.Position{Line: 17, Character: 22})
	}
	if err != nil {
		log.Print(err)
	}
	for _, target := range targets {
		fmt.Printf("%s:%d\n", target.Path, target.Start.Line+1)
	}
}
