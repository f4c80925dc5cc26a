// Package score compares an index's call edges with a truth.
package score

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// ParseRows reads the output of "sextant export calls".
func ParseRows(text string) ([]truth.Call, error) {
	var rows []truth.Call
	for line := range strings.Lines(text) {
		row, ok := parseRow(strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		if !ok {
			return nil, fmt.Errorf("row %d is not one of export calls: %q", len(rows)+1, line)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func parseRow(fields []string) (truth.Call, bool) {
	if len(fields) != 7 {
		return truth.Call{}, false
	}
	ok := true
	number := func(field int) int {
		n, err := strconv.Atoi(fields[field])
		ok = ok && err == nil
		return n
	}
	row := truth.Call{
		Place:  truth.Place{Path: fields[0], Line: number(1)},
		In:     number(2),
		Callee: truth.Place{Path: fields[3], Line: number(4)},
		Name:   fields[5], Dispatch: fields[6],
	}
	return row, ok
}
