package syntax

// #include "flatten.h"
import "C"

import (
	"math"
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// The grammars. Each is loaded when first used.
var (
	JavaScript = newGrammar(javascript.GetLanguage)
	Python     = newGrammar(python.GetLanguage)
	Rust       = newGrammar(rust.GetLanguage)
	TSX        = newGrammar(tsx.GetLanguage)
	TypeScript = newGrammar(typescript.GetLanguage)
)

// Grammar is the syntax of one language.
type Grammar struct {
	tables func() *tables
}

// tables hold a grammar's names, by number.
type tables struct {
	language *C.TSLanguage
	kinds    []string
	fields   []string
}

func newGrammar(load func() *sitter.Language) *Grammar {
	return &Grammar{sync.OnceValue(func() *tables {
		// The binding's Language is a struct of one unexported pointer.
		t := &tables{language: *(**C.TSLanguage)(unsafe.Pointer(load()))}
		t.kinds = make([]string, C.ts_language_symbol_count(t.language))
		for i := range t.kinds {
			t.kinds[i] = C.GoString(C.ts_language_symbol_name(t.language, C.uint16_t(i)))
		}
		t.fields = make([]string, C.ts_language_field_count(t.language)+1)
		if len(t.fields) > math.MaxUint8 {
			panic("syntax: a grammar has more fields than FlatNode.field can number")
		}
		for i := 1; i < len(t.fields); i++ {
			t.fields[i] = C.GoString(C.ts_language_field_name_for_id(t.language, C.uint16_t(i)))
		}
		return t
	})}
}
