; What C++ adds to c.scm.
(namespace_definition name: (_) @name) @scope
(namespace_definition !name) @scope
(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(using_declaration) @import

(optional_parameter_declaration declarator: (_) @name) @parameter
(for_range_loop declarator: (_) @name) @parameter
(structured_binding_declarator (identifier) @local)
(type_parameter_declaration (type_identifier) @local)

(base_class_clause [
  (type_identifier) @extends
  (template_type name: (type_identifier) @extends)
  (qualified_identifier name: [
    (type_identifier) @extends
    (template_type name: (type_identifier) @extends)
    (qualified_identifier name: [(type_identifier) @extends (template_type name: (type_identifier) @extends)])])])
(call_expression function: [
  (template_function name: (identifier) @call)
  (qualified_identifier name: (template_function name: (identifier) @call))])
(template_method name: (field_identifier) @call)
