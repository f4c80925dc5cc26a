package java

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

type listedTree struct {
	lang.Tree
	files []string
}

func (t listedTree) Has(path string) bool { return slices.Contains(t.files, path) }

func (listedTree) Read(path string) ([]byte, error) {
	if path == "pom.xml" {
		return []byte("<modules><module>app</module></modules>"), nil
	}
	return nil, nil
}

func TestCommandsFollowTheBuild(t *testing.T) {
	f := &fact.File{Path: "app/src/test/java/shop/CartTest.java", Language: languageName, Source: "package shop; class CartTest { @Test void adds() {} }"}
	new(layout).Extract(f)
	f.Arrange()
	for want, files := range map[string][]string{
		"[{. [mvn test -Dtest=shop.CartTest* -Dsurefire.failIfNoSpecifiedTests=false]}]":          {"pom.xml", "app/pom.xml"},
		"[{app/src [./mvnw test -Dtest=shop.CartTest* -Dsurefire.failIfNoSpecifiedTests=false]}]": {"pom.xml", "app/src/pom.xml", "app/src/mvnw"},
		"[{. [./gradlew :app:test --tests shop.CartTest*]}]":                                      {"settings.gradle", "gradlew", "app/build.gradle"},
		"[{app [gradle :test --tests shop.CartTest*]}]":                                           {"app/build.gradle.kts"},
		"[]": nil,
	} {
		commands := language{}.TestCommands(lang.Repository{Tree: listedTree{files: files}}, []lang.Symbol{lang.DeclOf(f, 1)}, lang.ByTest)
		if got := fmt.Sprint(commands); got != want {
			t.Errorf("with %v: %s, want %s", files, got, want)
		}
	}
}
