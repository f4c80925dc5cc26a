(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration (scoped_identifier) @source @ignore (asterisk)) @import
(import_declaration (scoped_identifier scope: (_) @ignore) @source . ";") @import

(class_declaration name: (identifier) @name) @class
(record_declaration name: (identifier) @name) @class
(interface_declaration name: (identifier) @name) @interface
(annotation_type_declaration name: (identifier) @name) @interface
(enum_declaration name: (identifier) @name) @enum
(object_creation_expression (class_body)) @class
(enum_constant name: (identifier) @name) @variant
(method_declaration name: (identifier) @name) @method
(annotation_type_element_declaration name: (identifier) @name) @method
(constructor_declaration name: (identifier) @name) @constructor
(compact_constructor_declaration name: (identifier) @name) @constructor
(field_declaration declarator: (variable_declarator name: (identifier) @name)) @field
(constant_declaration declarator: (variable_declarator name: (identifier) @name)) @field
(record_declaration parameters: (formal_parameters (formal_parameter name: (identifier) @name) @field))

(variable_declarator name: (identifier) @local)
(formal_parameter name: (identifier) @local)
(catch_formal_parameter name: (identifier) @local)
(enhanced_for_statement name: (identifier) @local)
(inferred_parameters (identifier) @local)
(lambda_expression parameters: (identifier) @local)
; The scopes of these follow the flow of control, so their uses are put to the compiler.
(instanceof_expression name: (identifier) @ignore)
(resource name: (identifier) @ignore)
(type_pattern (identifier) @ignore)
(record_pattern_component (identifier) @ignore)
(type_parameter (type_identifier) @ignore)
(labeled_statement . (identifier) @ignore)
(break_statement (identifier) @ignore)
(continue_statement (identifier) @ignore)
((type_identifier) @ignore (#eq? @ignore "var"))

(method_invocation name: (identifier) @call)
(explicit_constructor_invocation constructor: (_) @call)
(marker_annotation name: (identifier) @call)
(element_value_pair key: (identifier) @call)
