package tool

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"sort"
	"strings"
)

const defaultBudget = 2000

// mark is where an item stands in a list that may be cut into pages.
type mark struct {
	// key sorts as the list does.
	key string
	// anchor names the item in a way that survives edits; it may be empty.
	anchor string
}

func (m mark) sum() string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(m.anchor))) }

func (m mark) cursor() string {
	text := m.sum() + m.key
	return base64.RawURLEncoding.EncodeToString(append([]byte(text), byte(crc32.ChecksumIEEE([]byte(text)))))
}

// page is the part of a list that one answer holds.
type page struct {
	from, to int
	// next is the cursor of the item after it, if there is one.
	next string
	text string
}

// paginate returns about the longest page from the call's cursor whose text fits the
// budget. It holds at least one item, if any is left.
func paginate(c *Call, n int, markOf func(int) mark, render func(page) string) (page, error) {
	from, err := resume(c.Args.String("cursor"), n, markOf)
	if err != nil {
		return page{}, err
	}
	upTo := func(to int) page {
		p := page{from: from, to: to}
		if to < n {
			p.next = markOf(to).cursor()
		}
		p.text = render(p)
		return p
	}
	budget := c.budget()
	if budget == 0 {
		return upTo(n), nil
	}
	// Items are of like size, so each try says about where the budget ends. The
	// cost stays near that of the page, however long the list.
	fits, tooLong := min(from+1, n), n+1
	var best page
	for to, tries := min(from+64, n), 0; ; tries++ {
		p := upTo(to)
		tokens := Tokens(p.text)
		if tokens <= budget || to == fits {
			fits, best = to, p
		} else {
			tooLong = to
		}
		// A page that is nearly full will do, unless little would be left over.
		if fits+1 >= tooLong || fits == to && 20*tokens >= 19*budget && n-to > (to-from)/10 {
			break
		}
		if to = from + (to-from)*min(budget, 1<<30)/max(tokens, 1); tries >= 4 {
			to = (fits + tooLong) / 2
		}
		to = min(max(to, fits+1), tooLong-1)
	}
	if best.text == "" {
		best = upTo(fits)
	}
	return best, nil
}

// resume returns the index at which a cursor goes on: its item, wherever edits
// have moved that, or else where the item would stand.
func resume(cursor string, n int, markOf func(int) mark) (int, error) {
	if cursor == "" {
		return 0, nil
	}
	const sumSize = 8
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(cursor))
	if err != nil || len(data) <= sumSize || data[len(data)-1] != byte(crc32.ChecksumIEEE(data[:len(data)-1])) {
		return 0, Usagef("the cursor %q is malformed; copy it from the end of the last answer, or leave it out", cursor)
	}
	sum, key := string(data[:sumSize]), string(data[sumSize:len(data)-1])
	for i := range n {
		if m := markOf(i); m.anchor != "" && m.sum() == sum {
			return i, nil
		}
	}
	return sort.Search(n, func(i int) bool { return markOf(i).key >= key }), nil
}

// more returns the line that ends a cut answer, or "".
func (p page) more(left string) string {
	if p.next == "" {
		return ""
	}
	return fmt.Sprintf("… %s not shown; go on with --cursor %s\n", left, p.next)
}
