package checker

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// handle is how TypeScript 7 names a node: "index.kind.version.path".
type handle string

func (h handle) part(i int) string {
	parts := strings.SplitN(string(h), ".", 4)
	return parts[min(i, len(parts)-1)]
}

func (h handle) index() int {
	i, _ := strconv.Atoi(h.part(0)) // 0 is no node
	return i
}

func (h handle) path() string { return h.part(3) }

// MarshalText gives the shorter form that requests take.
func (h handle) MarshalText() ([]byte, error) { return []byte(h.part(0) + "." + h.part(2)), nil }

// file names one version of the node's file.
func (h handle) file() string { return h.part(2) + "." + h.path() }

// The kinds of nodes in [NativeTool]'s version.
const (
	numericLiteral  = 8
	stringLiteral   = 10
	identifier      = 79
	privateName     = 80
	computedName    = 168
	indexSignature  = 182
	bindingElement  = 209
	objectLiteral   = 211
	propertyAccess  = 212
	binaryOperation = 227
	exportValue     = 278
	nodeList        = math.MaxUint32
)

// rootNode is the index of the file's own node.
const rootNode = 1

// tree is the nodes of a file, each before its children.
type tree []node

type node struct{ kind, start, end, next, parent uint32 }

// decodeTree reads the nodes from the server's encoding of a file: records of
// seven little-endian words, from an offset that the header gives.
func decodeTree(data []byte) tree {
	const headerNodes, headerSize, recordSize = 40, 64, 28
	if len(data) < headerSize {
		return nil
	}
	word := binary.LittleEndian.Uint32
	data = data[min(int(word(data[headerNodes:])), len(data)):]
	nodes := make(tree, len(data)/recordSize)
	for i := range nodes {
		record := data[i*recordSize:]
		nodes[i] = node{word(record), word(record[4:]), word(record[8:]), word(record[12:]), word(record[16:])}
	}
	return nodes
}

func (t tree) at(i int) node {
	if i >= len(t) {
		return node{}
	}
	return t[i]
}

func (t tree) kind(i int) uint32 { return t.at(i).kind }
func (t tree) end(i int) int     { return int(t.at(i).end) }

func (t tree) holds(i, offset int) bool { return int(t.at(i).start) <= offset && offset < t.end(i) }

func (t tree) parent(of handle) handle {
	i := int(t.at(of.index()).parent)
	if t.kind(i) == nodeList {
		i = int(t.at(i).parent)
	}
	return handle(fmt.Sprintf("%d.%d.%s", i, t.kind(i), of.file()))
}

// nameEnd returns where a declaration's name ends, or the declaration if it has none.
func (t tree) nameEnd(i int) int {
	switch {
	case i == rootNode:
		return 0
	case t.kind(i) == binaryOperation:
		return t.end(i + 1)
	case t.kind(i) == propertyAccess || t.kind(i) == exportValue:
		return t.end(i)
	}
	for child := i + 1; child > i && int(t.at(child).parent) == i; child = int(t.at(child).next) {
		switch t.kind(child) {
		case identifier, privateName, stringLiteral, numericLiteral, computedName:
			return t.end(child)
		}
	}
	return t.end(i)
}
