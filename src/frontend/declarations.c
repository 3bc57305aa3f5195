/* libclang's types and variables as ours. */
#include "frontend/reader.h"
#include <math.h>
#include <string.h>

static const char *spelling_of(CXType type) {
  const char *spelling = intern_taken(clang_getTypeSpelling(type));
  return strstr(spelling, "(unnamed") || strstr(spelling, "(anonymous") ? NULL : spelling;
}

static void describe_number(Type *type, CXType clang_type) {
  enum CXTypeKind kind = clang_type.kind;
  if (kind == CXType_Enum)
    kind =
        clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(clang_type)))
            .kind;
  if (kind == CXType_Bool) {
    type->kind = TYPE_BOOL;
    type->spelling = "_Bool";
    type->qualified = type->is_const ? "const _Bool" : "_Bool";
  } else if (kind >= CXType_Char_U && kind <= CXType_LongLong && type->bytes <= 8) {
    type->kind = TYPE_INTEGER;
    type->is_signed = kind >= CXType_Char_S;
    type->is_portable =
        kind != CXType_Char_S && kind != CXType_Char_U && clang_type.kind != CXType_Enum;
  } else if (kind == CXType_Float || kind == CXType_Double || kind == CXType_LongDouble) {
    type->kind = TYPE_FLOATING;
  } else if (kind == CXType_Complex) {
    type->kind = TYPE_COMPLEX;
  }
}

static bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
         type.kind == CXType_VariableArray;
}

/* clang moves an element's qualifiers to its array; we keep them on the element. */
static const Type *qualified_type(Reader *reader, CXType clang_type, bool is_const,
                                  bool is_volatile) {
  clang_type = clang_getCanonicalType(clang_type);
  bool inherits = is_const || is_volatile;
  Type *type = inherits ? NULL : g_hash_table_lookup(reader->types, clang_type.data[0]);
  if (type)
    return type;
  type = arena_make(reader->arena, Type);
  if (!inherits)
    g_hash_table_insert(reader->types, clang_type.data[0], type);
  type->kind = TYPE_OTHER;
  type->is_const = is_const || clang_isConstQualifiedType(clang_type);
  type->is_volatile =
      is_volatile || clang_isVolatileQualifiedType(clang_type) || clang_type.kind == CXType_Atomic;
  if (clang_type.kind == CXType_Invalid)
    return type;
  type->bytes = clang_Type_getSizeOf(clang_type);
  type->alignment = clang_Type_getAlignOf(clang_type);
  type->spelling = spelling_of(clang_getUnqualifiedType(clang_type));
  if (type->spelling)
    type->qualified =
        type->is_const ? arena_printf(reader->arena, "%s const", type->spelling) : type->spelling;
  if (clang_type.kind == CXType_Pointer) {
    type->kind = TYPE_POINTER;
    type->element = type_of(reader, clang_getPointeeType(clang_type));
  } else if (is_array(clang_type)) {
    type->kind = TYPE_ARRAY;
    type->length = clang_type.kind == CXType_IncompleteArray ? 0 : clang_getArraySize(clang_type);
    type->element = qualified_type(reader, clang_getArrayElementType(clang_type), type->is_const,
                                   type->is_volatile);
  } else if (clang_type.kind == CXType_Record) {
    type->kind = TYPE_RECORD;
    CXCursor declaration = clang_getTypeDeclaration(clang_type);
    g_hash_table_add(reader->identifiers,
                     (char *)intern_taken(clang_getCursorSpelling(declaration)));
    type->identity = clang_getUnqualifiedType(clang_type).data[0];
    type->is_union = declaration.kind == CXCursor_UnionDecl;
    g_hash_table_insert(reader->records, type, reader_cursor_key(reader, declaration));
  } else {
    describe_number(type, clang_type);
  }
  /* The spelling of a variable length names variables, which may have changed since. */
  if (type->kind == TYPE_ARRAY && (type->length < 0 || type->element->varying))
    type->varying = intern_taken(clang_getTypeSpelling(clang_getUnqualifiedType(clang_type)));
  if (type->element && (type->length < 0 || !type->element->spelling))
    type->spelling = type->qualified = NULL;
  return type;
}

const Type *type_of(Reader *reader, CXType type) {
  return qualified_type(reader, type, false, false);
}

const Type *type_decayed(Reader *reader, const Type *type) {
  if (type->kind != TYPE_ARRAY)
    return type;
  Type *pointer = arena_make(reader->arena, Type);
  *pointer = (Type){.kind = TYPE_POINTER, .bytes = sizeof(void *), .element = type->element};
  if (type->element->kind != TYPE_ARRAY && type->element->qualified)
    pointer->spelling = pointer->qualified =
        arena_printf(reader->arena, "%s *", type->element->qualified);
  return pointer;
}

typedef struct {
  Reader *reader;
  GArray *members;
} MemberList;

static enum CXVisitorResult add_member(CXCursor field, CXClientData data) {
  MemberList *list = data;
  long bit = clang_Cursor_getOffsetOfField(field);
  Member member = {.name = intern_taken(clang_getCursorSpelling(field)),
                   .type = type_of(list->reader, clang_getCursorType(field)),
                   .offset = bit / CHAR_BIT,
                   .is_bit_field = clang_Cursor_isBitField(field)};
  if (!g_regex_match_simple("^[^(]+$", member.name, G_REGEX_RAW, 0))
    member.name = "";
  member.bytes =
      member.is_bit_field
          ? (bit % CHAR_BIT + clang_getFieldDeclBitWidth(field) + CHAR_BIT - 1) / CHAR_BIT
          : MAX(member.type->bytes, 0);
  g_array_append_val(list->members, member);
  return CXVisit_Continue;
}

GArray *source_members(const Source *source, const Type *record) {
  MemberList list = {source->reader, g_array_new(FALSE, FALSE, sizeof(Member))};
  const CXCursor *declaration = g_hash_table_lookup(source->reader->records, record);
  clang_Type_visitFields(clang_getCursorType(*declaration), add_member, &list);
  return list.members;
}

Range declaration_range(const SourceFile *file, CXCursor declaration) {
  Range range = cursor_range(declaration);
  CXCursor initializer = declaration.kind == CXCursor_VarDecl
                             ? clang_Cursor_getVarDeclInitializer(declaration)
                             : clang_getNullCursor();
  if (!clang_Cursor_isNull(initializer))
    range.end = CLAMP(cursor_range(initializer).start, range.start + 1, range.end);
  /* A qualifier that expands to nothing lies outside the extent. */
  guint first = file_token_at(file, range.start);
  while (first && file_token(file, first - 1)->kind == CXToken_Identifier &&
         !file_token(file, first - 1)->in_directive)
    range.start = file_token(file, --first)->range.start;
  return range;
}

typedef struct {
  Reader *reader;
  bool found;
} Search;

static enum CXChildVisitResult
find_configurable_type(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data) {
  Search *search = data;
  CXCursor named = clang_getCursorReferenced(cursor);
  search->found = cursor.kind == CXCursor_TypeRef && named.kind == CXCursor_TypedefDecl &&
                  declaration_is_configurable(search->reader, named);
  return search->found ? CXChildVisit_Break : CXChildVisit_Continue;
}

static bool is_configurable(Reader *reader, CXCursor declaration) {
  const SourceFile *file = cursor_file(reader, declaration);
  if (!file || reader->preprocessed)
    return false;
  Range range = cursor_range(declaration);
  if (file->is_conditional || file_branch_at(file, range.start) ||
      file_directive_at(file, range.start) != file_directive_at(file, range.end))
    return true;
  range = declaration_range(file, declaration);
  /* A qualifier may stand in a branch of its own, just before. */
  guint before = file_directive_at(file, range.start);
  const Directive *closing = before ? file->directives->pdata[before - 1] : NULL;
  if (closing && directive_is(closing, "endif") &&
      closing->end_token == file_token_at(file, range.start) && branch_ends_midway(file, closing))
    return true;
  g_autoptr(GPtrArray) macros = macros_reached(reader, file, range);
  for_each (Macro, macro, macros)
    if (macro->is_open)
      return true;
  Search search = {reader, false};
  clang_visitChildren(declaration, find_configurable_type, &search);
  return search.found;
}

bool declaration_is_configurable(Reader *reader, CXCursor declaration) {
  void *known;
  if (g_hash_table_lookup_extended(reader->configurable, &declaration, NULL, &known))
    return known;
  CXCursor *key = reader_cursor_key(reader, declaration);
  g_hash_table_insert(reader->configurable, key, NULL);
  bool configurable = is_configurable(reader, declaration);
  g_hash_table_insert(reader->configurable, key, configurable ? key : NULL);
  return configurable;
}

static enum CXChildVisitResult find_outside_value(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                  CXClientData enumeration) {
  CXCursor home = clang_getCursorSemanticParent(clang_getCursorReferenced(cursor));
  bool is_outside =
      cursor.kind == CXCursor_UnaryExpr ||
      (cursor.kind == CXCursor_DeclRefExpr && !clang_equalCursors(home, *(CXCursor *)enumeration));
  return is_outside ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool enumerator_is_fixed(Reader *reader, CXCursor enumerator) {
  CXCursor enumeration = clang_getCursorSemanticParent(enumerator);
  return !declaration_is_configurable(reader, enumeration) &&
         !clang_visitChildren(enumeration, find_outside_value, &enumeration);
}

static bool is_restrict_parameter(CXCursor parameter) {
  CXCursor function = clang_getCursorSemanticParent(parameter);
  for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
    if (!clang_equalCursors(clang_Cursor_getArgument(function, i), parameter))
      continue;
    if (clang_isRestrictQualifiedType(clang_getCanonicalType(clang_getCursorType(parameter))))
      return true;
    /* Only the printed form shows `a[restrict n]`. */
    CXString printed = clang_getTypeSpelling(clang_getCursorType(parameter));
    const char *bracket = strchr(clang_getCString(printed), '[');
    bool found = bracket && (g_str_has_prefix(bracket, "[restrict") ||
                             g_str_has_prefix(bracket, "[__restrict"));
    clang_disposeString(printed);
    return found;
  }
  return false;
}

/* Whether a macro that -D could change may have supplied the `restrict`. */
static bool restrict_is_configurable(Reader *reader, CXCursor declaration) {
  const SourceFile *file = cursor_file(reader, declaration);
  Range range = cursor_range(declaration);
  if (!file || !declaration_is_configurable(reader, declaration))
    return false;
  const Token *token;
  for (guint i = file_token_at(file, range.start);
       (token = file_token(file, i)) && token->range.start < range.end; i++)
    if (token_is(file, i, "restrict") || token_is(file, i, "__restrict") ||
        token_is(file, i, "__restrict__"))
      return file_branch_at(file, token->range.start) != NULL;
  return true;
}

static enum CXChildVisitResult find_attribute(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              CXClientData data) {
  Variable *variable = data;
  variable->is_aligned |= cursor.kind == CXCursor_AlignedAttr;
  variable->may_be_alias |= clang_isAttribute(cursor.kind) && cursor.kind != CXCursor_AlignedAttr &&
                            cursor.kind != CXCursor_VisibilityAttr;
  return CXChildVisit_Continue;
}

/* It may be spelled in a pragma, in _Pragma's string or in the argument of a macro. */
static bool is_thread_private(const Reader *reader, const char *name) {
  g_autofree char *escaped = g_regex_escape_string(name, -1);
  g_autofree char *pattern = g_strdup_printf("threadprivate\\s*\\([^)]*\\b%s\\b", escaped);
  for_each (SourceFile, file, reader->files)
    if (file->has_threadprivate && g_regex_match_simple(pattern, file->text, G_REGEX_RAW, 0))
      return true;
  return false;
}

static Storage storage_of(const Reader *reader, CXCursor declaration, const char *name) {
  if (declaration.kind == CXCursor_ParmDecl)
    return STORAGE_PARAMETER;
  if (!clang_Cursor_hasVarDeclGlobalStorage(declaration))
    return STORAGE_LOCAL;
  return clang_getCursorTLSKind(declaration) != CXTLS_None || is_thread_private(reader, name)
             ? STORAGE_THREAD
             : STORAGE_STATIC;
}

static double first_value(CXCursor declaration) {
  CXEvalResult result = clang_Cursor_Evaluate(clang_getCursorDefinition(declaration));
  if (!result)
    return NAN;
  CXEvalResultKind kind = clang_EvalResult_getKind(result);
  double value = kind == CXEval_Int     ? (double)clang_EvalResult_getAsLongLong(result)
                 : kind == CXEval_Float ? clang_EvalResult_getAsDouble(result)
                                        : NAN;
  clang_EvalResult_dispose(result);
  return value;
}

Variable *variable_of(Reader *reader, CXCursor declaration, Function *current) {
  CXCursor canonical = clang_getCanonicalCursor(declaration);
  Variable *variable = g_hash_table_lookup(reader->declarations, &canonical);
  if (variable)
    return variable;
  variable = arena_make(reader->arena, Variable);
  g_hash_table_insert(reader->declarations, reader_cursor_key(reader, canonical), variable);
  variable->name = intern_taken(clang_getCursorSpelling(declaration));
  variable->type = type_of(reader, clang_getCursorType(declaration));
  variable->storage = storage_of(reader, declaration, variable->name);
  variable->is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register;
  variable->is_library = clang_Location_isInSystemHeader(clang_getCursorLocation(canonical));
  variable->is_configurable = declaration_is_configurable(reader, declaration);
  clang_getExpansionLocation(clang_getCursorLocation(declaration), NULL, NULL, NULL,
                             &variable->offset);
  g_hash_table_add(reader->names, (char *)variable->name);
  g_hash_table_insert(reader->places, variable, reader_cursor_key(reader, declaration));
  if (variable->storage == STORAGE_PARAMETER) {
    variable->type = type_decayed(reader, variable->type);
    variable->is_restrict =
        is_restrict_parameter(declaration) && !restrict_is_configurable(reader, declaration);
  } else {
    /* `alias`, `cleanup` and their like reach the variable by other ways than its name. */
    if (!clang_Cursor_hasVarDeclGlobalStorage(declaration) ||
        !cursor_is_imported(reader, canonical))
      clang_visitChildren(declaration, find_attribute, variable);
    variable->is_linked_constant = type_without_arrays(variable->type)->is_const &&
                                   clang_getCursorLinkage(declaration) == CXLinkage_External;
    variable->may_be_absent = variable_may_be_absent(reader, declaration);
    variable->is_address_taken = variable->may_be_alias && !variable->is_register;
  }
  if (clang_getCursorLinkage(declaration) == CXLinkage_NoLinkage) {
    variable->owner = current;
    g_ptr_array_add(current->variables, variable);
  }
  variable->first_value =
      !variable->owner && type_is_arithmetic(variable->type) ? first_value(declaration) : NAN;
  return variable;
}
