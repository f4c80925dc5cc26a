package mutation

import (
	"os"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

func TestOnlyTestsThatPassedAndNowFailCount(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs a test binary")
	}
	files, err := txtar.FS(txtar.Parse([]byte(`
-- go.mod --
module m
-- m.go --
package m
func F() {}
-- m_test.go --
package m
import "testing"
func TestCalls(t *testing.T) { F() }
func TestSurvives(t *testing.T) { defer func() { recover() }(); F() }
func TestBroken(t *testing.T) { F(); t.Fail() }
func TestOther(t *testing.T) {}
`)))
	dir := t.TempDir()
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	r, err := repo.Open(t.Context(), dir)
	if err == nil {
		_, err = goSuite.Plant(r, []truth.Function{{Place: truth.Place{Path: "m.go", Line: 2}}}, 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	survey, err := goSuite.Survey(t.Context(), r)
	if err != nil || len(survey.Tests) != 4 || len(survey.Running[0]) != 3 {
		t.Fatalf("got %+v (%v), want 4 tests, 3 of which run F", survey, err)
	}
	failing, err := goSuite.Failing(t.Context(), r, survey, 0)
	if want := []Test{{"m_test.go", "TestCalls"}}; err != nil || !slices.Equal(failing, want) {
		t.Errorf("got %v (%v), want %v", failing, err, want)
	}
}
