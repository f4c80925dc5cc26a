(namespace_definition name: (namespace_name) @package)
(namespace_use_clause [(name) (qualified_name)] @from (namespace_aliasing_clause (name) @to))
(namespace_use_clause [(name) (qualified_name)] @source) @import

(class_declaration name: (name) @name) @class
(interface_declaration name: (name) @name) @interface
(trait_declaration name: (name) @name) @trait
(enum_declaration name: (name) @name) @enum
(enum_case name: (name) @name) @variant
(method_declaration name: (name) @name (#eq? @name "__construct")) @constructor
(method_declaration name: (name) @name) @method
(function_definition name: (name) @name) @function
(const_declaration (const_element . (name) @name)) @constant
(property_declaration (property_element (variable_name (name) @name))) @field

(base_clause [(name) @extends (qualified_name (name) @extends)])
(class_interface_clause [(name) @implements (qualified_name (name) @implements)])
(use_declaration (name) @extends)
(object_creation_expression [(name) @call (qualified_name (name) @call)])
(named_type (name) @typename)
(scoped_property_access_expression name: (variable_name (name) @value))
(variable_name (name) @ignore)
(namespace_name) @ignore
