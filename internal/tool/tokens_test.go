package tool_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"github.com/sextant-nav/sextant/internal/tool"
)

func TestTokensErrsHighButNotFar(t *testing.T) {
	texts := map[string]string{"other scripts": strings.Repeat("// 返回用户的会话。 Возвращает сессию 🙂\n", 40)}
	for i := range 100 {
		sum := sha256.Sum256([]byte{byte(i)})
		texts["encoded data"] += fmt.Sprintf("  %d: key = %q\n", i, base64.StdEncoding.EncodeToString(sum[:]))
		texts["places"] += fmt.Sprintf("api/cart_%d.go %d:%d %d:%d %d:2\n", i, 3*i, sum[0], 17*i, sum[1], 101*i)
	}
	for _, path := range []string{"sites.go", "../../docs/cli.md", "testdata/find/offline.txtar", "testdata/find/behaviour-rust.txtar", "testdata/find/behaviour-typescript.txtar"} {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	for _, encoding := range []tokenizer.Encoding{tokenizer.O200kBase, tokenizer.Cl100kBase} {
		codec, err := tokenizer.Get(encoding)
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range texts {
			counted, err := codec.Count(text)
			if estimate := tool.Tokens(text); err != nil || estimate < counted || estimate > counted*3/2 && name != "other scripts" {
				t.Errorf("%s: estimated %d tokens, and %s counts %d (%v)", name, estimate, encoding, counted, err)
			}
		}
	}
}
