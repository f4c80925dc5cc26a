(open_module (module_path) @source) @import

(module_binding name: (module_name) @name) @module
(module_type_definition name: (module_type_name) @name) @interface
(class_binding name: (class_name) @name) @class
(method_definition name: (method_name) @name) @method
(type_binding name: (type_constructor) @name) @type
(constructor_declaration (constructor_name) @name) @variant
(field_declaration (field_name) @name) @field
(let_expression (value_definition (let_binding pattern: (value_name) @local)))
(value_definition (let_binding pattern: (value_name) @name . [(parameter) (fun_expression) (function_expression)])) @function
(value_definition (let_binding pattern: (value_name) @name)) @constant
(value_specification (value_name) @name) @function
(external (value_name) @name) @function

(value_pattern) @local

(application_expression function: (value_path (value_name) @call))
(infix_expression operator: (_) @pipe right: (value_path (value_name) @call) (#eq? @pipe "|>"))
(method_invocation (method_name) @call)
(module_path (module_name) @typename)
