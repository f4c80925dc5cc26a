(import_declaration (identifier) @source) @import

(protocol_declaration name: (type_identifier) @name) @interface
(class_declaration declaration_kind: "enum" name: (type_identifier) @name) @enum
(class_declaration declaration_kind: "struct" name: (type_identifier) @name) @struct
(class_declaration declaration_kind: "extension" name: (user_type) @name) @impl
(class_declaration name: (type_identifier) @name) @class
(typealias_declaration "typealias" . (type_identifier) @name) @type
(enum_entry name: (simple_identifier) @name) @variant
(function_declaration name: (simple_identifier) @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @function
(init_declaration "init" @name) @constructor
(property_declaration name: (pattern bound_identifier: (simple_identifier) @name)) @variable
(protocol_property_declaration name: (pattern bound_identifier: (simple_identifier) @name)) @field

(parameter external_name: (simple_identifier) @ignore)
(parameter name: (simple_identifier) @local)
(lambda_parameter name: (simple_identifier) @local)
(value_argument_label) @ignore

(inheritance_specifier inherits_from: (user_type (type_identifier) @extends))
(call_expression . [(simple_identifier) @call (navigation_expression suffix: (navigation_suffix suffix: (simple_identifier) @call))])
