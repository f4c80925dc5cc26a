package java

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheServerAndTheIndexNameASymbolAlike(t *testing.T) {
	for label, symbol := range map[string]string{
		"java.util.Map.Entry<K, V>": "java/util/Map#Entry#",
		"<R> Stream<R> java.util.stream.Stream<String>.map(Function<? super String, ? extends R> mapper)": "java/util/stream/Stream#map().",
		"java.util.ArrayList.ArrayList<String>(int size)":                                                 "java/util/ArrayList#`<init>`(+1).",
		"byte[] java.lang.String.getBytes() throws Oops":                                                  "java/lang/String#getBytes(+2).",
	} {
		fromLabel, fromSymbol := nameOfLabel(label), nameOfSymbol("semanticdb maven jdk 21 "+symbol)
		if diff := cmp.Diff(fromSymbol, fromLabel, cmp.AllowUnexported(name{})); diff != "" || len(fromLabel.types) == 0 {
			t.Errorf("%s (-index +server):\n%s", label, diff)
		}
	}
	for _, label := range []string{"PrintStream out", "java.util", "T", ""} {
		if n := nameOfLabel(label); len(n.types) > 0 {
			t.Errorf("%q names %v", label, n)
		}
	}
}
