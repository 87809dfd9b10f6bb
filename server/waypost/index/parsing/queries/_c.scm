; What C and C++ share.
;; family: c
;; traits: global-functions preprocessor
; The grammars know no macros. These stand where no name can: alone on a line, or before a declaration's type.
;; blank: ^[ \t]*[A-Z][A-Z0-9]*_[A-Z0-9_]*(?:BEGIN|END|NAMESPACE|DECLS)[A-Z0-9_]*[ \t]*$|^[ \t]*Q_OBJECT\b
;; blank: \b(?:[A-Z][A-Z0-9]*_)+(?:API|EXPORT|EXTERN|DLL|INLINE|CONSTEXPR\w*|NOINLINE|NORETURN|NODISCARD|NOEXCEPT|FUNC|UNUSED|MUST_USE_RESULT|CONST_INIT)\b(?=\s+[\w~\[{]|;)(?<!define \w+)
;; blank: \b[A-Z0-9]+_(?:ATTRIBUTE_\w+|DEPRECATED|\w*GUARDED_BY|\w*LOCKS?_(?:REQUIRED|EXCLUDED|FUNCTION|RETURNED)|\w*LOCKABLE|NO_THREAD_SAFETY_ANALYSIS)\b(?<!(?:define|ifdef|ifndef|undef|if) \w+)(?:\((?:[^()]|\([^()]*\))*\))?
;; blank: (?<=\b(?:class|struct) )[A-Z0-9]+_[A-Z0-9_]+(?= +\w+(?: final)?\s*[:{])
;; rescue: function (?<![ \t])(?!(?:return|else|typedef|using|namespace|template|if|for|while|switch)\b)(?:[\w:<>,]++[ *&]++){0,12}(?=[\w:~]{0,80}[a-z])([\w:~]++)\([^;{}]{0,2000}\)[\w\s]{0,200}\{

(comment) @doc

(function_definition declarator: (_) @declarator) @def.function
(type_definition type: (struct_specifier body: (_) @body) . declarator: (_) @declarator) @def.struct
(type_definition type: (enum_specifier body: (_) @body) . declarator: (_) @declarator) @def.enum
(type_definition declarator: (_) @declarator) @def.type
(struct_specifier name: (_) @name body: (_)) @def.struct
(union_specifier name: (_) @name body: (_)) @def.struct
(enum_specifier name: (_) @name body: (_)) @def.enum
(preproc_function_def name: (_) @name parameters: (_) value: (_)? @body) @def.macro
(preproc_def name: (_) @name value: (_)) @def.constant
(declaration declarator: [(function_declarator declarator: (identifier))
                          (pointer_declarator declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))])] @declarator) @def.declaration @outside
(declaration declarator: (init_declarator declarator: (_) @declarator)) @def.variable @outside

(call_expression function: (identifier) @call arguments: (_) @arguments)
(call_expression function: (field_expression argument: (_) @receiver field: (_) @call))
(call_expression function: (parenthesized_expression (pointer_expression argument: [(identifier) (field_expression)] @call)))
(preproc_arg) @tokens

(preproc_include path: (_) @import.module)
