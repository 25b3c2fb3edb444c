//go:build ignore

// This program writes zones.txt from the zone database that Go embeds.
package main

import (
	"archive/zip"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	database, err := zip.OpenReader(filepath.Join(os.Getenv("GOROOT"), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		log.Fatal(err)
	}
	var names []string
	for _, file := range database.File {
		if file.Name != "Factory" {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	if err := os.WriteFile("zones.txt", []byte(strings.Join(names, "\n")+"\n"), 0o644); err != nil {
		log.Fatal(err)
	}
}
