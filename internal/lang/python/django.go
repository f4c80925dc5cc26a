package python

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
)

// Django gives each model its manager while the class is made, where pyright cannot see it.

const defaultManager = "objects"

// managed returns what a member of Model.objects means, if the model has the manager that Django gives it.
func (r *reading) managed(f *fact.File, s *fact.Site) (meant, bool) {
	manager := before(f, s)
	if manager.Name != defaultManager || !manager.Is(extract.Chained) {
		return meant{}, false
	}
	models := r.site(f, before(f, manager)).symbols
	if len(models) != 1 || models[0].Kind != fact.Class {
		return meant{}, false
	}
	order := r.linearization(models[0])
	// Any other base from outside the tree may bring a manager of its own.
	isPlain := slices.ContainsFunc(order, isDjangoModel) && !slices.ContainsFunc(order, func(class lang.Symbol) bool {
		return !isDjangoModel(class) && (!class.IsIndexed() || r.own(class, defaultManager) != nil)
	})
	return meant{symbols: []lang.Symbol{lang.ExternalSymbol(fact.NewID(extract.Language, "django.db.models.manager", "Manager."+s.Name))}}, isPlain
}

func isDjangoModel(class lang.Symbol) bool {
	return !class.IsIndexed() && slices.Contains([]string{"django.db.models Model", "django.db.models.base Model"}, strings.TrimPrefix(string(class.ID), extract.Language+" "))
}
