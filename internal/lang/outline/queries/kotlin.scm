(package_header (identifier) @package)
(import_header (identifier) @from (import_alias (type_identifier) @to))
(import_header (identifier) @source) @import

(class_declaration "interface" (type_identifier) @name) @interface
(class_declaration (type_identifier) @name (enum_class_body)) @enum
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(type_alias (type_identifier) @name) @type
(enum_entry (simple_identifier) @name) @variant
(function_declaration (simple_identifier) @name) @function
(property_declaration (variable_declaration (simple_identifier) @name)) @variable
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @field

(class_parameter . (simple_identifier) @local)
(parameter (simple_identifier) @local)
(variable_declaration (simple_identifier) @local)

(delegation_specifier [(user_type (type_identifier) @extends .) (constructor_invocation (user_type (type_identifier) @extends))])
(call_expression . [(simple_identifier) @call (navigation_expression (navigation_suffix (simple_identifier) @call))])
(infix_expression . (_) . (simple_identifier) @call)
