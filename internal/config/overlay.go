package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/words"
)

// An overlay copies the values of one parsed file into Settings, led by its struct tags.
type overlay struct {
	file, userFile string
	text           []byte
	warnings       []string
}

// set stores written, the value that the file gives for key, in target.
func (o *overlay) set(target reflect.Value, written any, key []string) error {
	value := reflect.ValueOf(written)
	switch table, isTable := written.(map[string]any); {
	case isTable && target.Kind() == reflect.Struct:
		return o.setFields(target, table, key)
	case isTable && target.Kind() == reflect.Map:
		return o.setEntries(target, table, key)
	case value.Kind() == reflect.Slice && target.Kind() == reflect.Slice:
		for i := range value.Len() {
			item := reflect.New(target.Type().Elem()).Elem()
			if err := o.set(item, value.Index(i).Interface(), key); err != nil {
				return err
			}
			target.Set(reflect.Append(target, item))
		}
	case value.Kind() == target.Kind() && value.CanConvert(target.Type()),
		value.CanInt() && (target.CanInt() || target.CanFloat()):
		target.Set(value.Convert(target.Type()))
	default:
		return fmt.Errorf("%s: %s needs %s here", o.place(key), strings.Join(key, "."), describe(target))
	}
	return nil
}

func (o *overlay) setFields(target reflect.Value, table map[string]any, parent []string) error {
	fields := map[string]reflect.StructField{}
	for field := range target.Type().Fields() {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			fields[name] = field
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := append(slices.Clip(parent), name)
		field, known := fields[name]
		switch {
		case !known:
			o.ignore(key, "there is no such setting; "+suggest(name, slices.Sorted(maps.Keys(fields))))
		case field.Tag.Get("from") == "user" && o.file != o.userFile:
			o.ignore(key, "a repository can't set it; put it in "+o.userFile)
		default:
			if err := o.set(target.FieldByIndex(field.Index), table[name], key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *overlay) setEntries(target reflect.Value, table map[string]any, parent []string) error {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entry := reflect.New(target.Type().Elem()).Elem()
		if earlier := target.MapIndex(reflect.ValueOf(name)); earlier.IsValid() {
			entry.Set(earlier)
		}
		if err := o.set(entry, table[name], append(slices.Clip(parent), name)); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(name), entry)
	}
	return nil
}

func (o *overlay) ignore(key []string, reason string) {
	o.warnings = append(o.warnings, fmt.Sprintf("%s: %s is ignored: %s", o.place(key), strings.Join(key, "."), reason))
}

func (o *overlay) place(key []string) string {
	return fmt.Sprintf("%s:%d", o.file, lineOf(o.text, key))
}

func describe(target reflect.Value) string {
	switch target.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text in quotes"
	case reflect.Slice:
		return `a list, such as ["a", "b"],`
	case reflect.Map, reflect.Struct:
		return "a [table]"
	default:
		return "a number"
	}
}

// suggest names the known key that was probably meant, or else all of them.
func suggest(name string, known []string) string {
	name = strings.ToLower(name)
	distance := func(key string) int { return words.Distance(name, key, max(len(name), len(key))) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(nearest)/2-1) {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "the settings here are " + strings.Join(known, ", ")
}
