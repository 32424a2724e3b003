//! Finding what each name means, by the evaluator's rules of scope but without running anything.

use ecow::EcoString;
use rustc_hash::FxHashMap;
use vxs_ir::{FileId, Span};

use super::names::Written;
use super::{Entry, Index, Kind, Meaning, Symbol};
use crate::eval::statement::{self, FieldKind, FieldSpec, STATEMENTS};
use crate::eval::{Loader, function, library};
use crate::source::limits;
use crate::syntax::{self, Command, Expr, ExprKind, Field, Head, Item, Name, Parameter, Statement, statements};

struct Resolver<'a> {
    index: Index,
    loader: &'a mut dyn Loader,
    files: FxHashMap<String, FileId>,
    /// The symbols of each open scope by name, and the byte that it ends at.
    scopes: Vec<(FxHashMap<EcoString, usize>, u32)>,
    rig_symbols: FxHashMap<(Kind, EcoString), usize>,
    /// Mentions of rig names, which are resolved last, since they may come before their definitions. With each goes
    /// whether it may also mean a part.
    rig_mentions: Vec<(Kind, Name, bool)>,
    depth: usize,
    bytes: usize,
}

pub(super) fn index(name: &str, text: String, loader: &mut dyn Loader) -> Index {
    let (files, scopes, rig_symbols, rig_mentions) = Default::default();
    let mut resolver =
        Resolver { index: Index::default(), loader, files, scopes, rig_symbols, rig_mentions, depth: 0, bytes: 0 };
    resolver.index.outline = resolver.file(name, text).1;
    let Resolver { mut index, rig_symbols, rig_mentions, .. } = resolver;
    for (kind, name, is_place) in rig_mentions {
        let find = |kind, name: &str| rig_symbols.get(&(kind, name.into())).copied();
        let is_socket = find(kind, &name.text).or_else(|| find(kind, &vxs_ir::swap_sides(&name.text))).is_some();
        let kinds = if is_place && !is_socket { &[Kind::Part, kind][..] } else { &[kind] };
        index.mentions.extend(find(kinds[0], &name.text).map(|symbol| (name.span, Meaning::Symbol(symbol))));
        index.names.extend(kinds.iter().map(|&kind| (Written::Reference(kind), name.clone())));
    }
    index
}

impl Resolver<'_> {
    fn file(&mut self, name: &str, text: String) -> (FileId, Vec<Entry>) {
        self.bytes += text.len();
        let file = self.index.sources.add(name, text);
        self.files.insert(name.into(), file);
        let (items, errors) = crate::eval::statement::parse(file, self.index.sources.text(file));
        self.index.broken.extend((!errors.is_empty()).then_some(file));
        let outer = std::mem::take(&mut self.scopes);
        let entries = self.scoped(u32::MAX, |this| this.block(&items));
        self.scopes = outer;
        (file, entries)
    }

    fn import(&mut self, importer: FileId, path: &str) -> Option<FileId> {
        let importer = self.index.sources.name(importer);
        let built_in = library::resolve(importer, path).transpose().ok()?;
        let name =
            built_in.map_or_else(|| self.loader.resolve(importer, path).ok(), |module| Some(module.name.into()))?;
        if self.files.contains_key(&name) || self.depth > limits::NESTING || self.bytes > limits::SCRIPT_BYTES {
            return self.files.get(&name).copied();
        }
        let text = built_in.map_or_else(|| self.loader.read(&name).ok(), |module| Some(module.source.into()))?;
        Some(self.file(&name, text).0)
    }

    fn scoped<T>(&mut self, end: u32, run: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push((FxHashMap::default(), end));
        self.depth += 1;
        let result = stacker::maybe_grow(1 << 20, 16 << 20, || run(self));
        self.depth -= 1;
        self.scopes.pop();
        result
    }

    fn block(&mut self, items: &[Item]) -> Vec<Entry> {
        // Functions and components may use one another in any order.
        let start = statements(items).next().map_or(0, |first| first.span.start);
        for statement in statements(items) {
            let (name, kind, parameters) = match &statement.head {
                Head::Function(function) => (&function.name, Kind::Function, &[][..]),
                Head::Component(signature) => (&signature.name, Kind::Component, &signature.parameters[..]),
                _ => continue,
            };
            let members = parameters.iter().map(|parameter| self.parameter_symbol(parameter, statement)).collect();
            let index = self.declare(name, kind, statement, start);
            self.index.symbols[index].members = members;
        }
        let nexts = statements(items).skip(1).map(|next| Some(next.span.start)).chain([None]);
        statements(items).zip(nexts).flat_map(|(statement, next)| self.statement(statement, next)).collect()
    }

    /// `next` is where the statement after it starts.
    fn statement(&mut self, statement: &Statement, next: Option<u32>) -> Vec<Entry> {
        let head = statement.span;
        let after = statement.span.end;
        if head.file == FileId(0) {
            self.index.heads.push(head);
        }
        let source = self.index.sources.snippet(head);
        let verb = source.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default();
        if syntax::keyword(verb).is_some() || statement::find(verb).is_some() {
            self.index.mentions.push((Span { end: head.start + verb.len() as u32, ..head }, Meaning::Topic));
        }
        let declared = match &statement.head {
            Head::Command(command) => self.command(command, statement),
            Head::Let(name, value) => {
                self.expr(value);
                let index = self.declare(name, Kind::Variable, statement, after);
                if let ExprKind::Record(fields) = &value.kind {
                    self.index.symbols[index].fields = fields.iter().map(|field| field.name.text.to_string()).collect();
                }
                Some(index)
            }
            Head::Param(parameter) => {
                let index = self.parameter_symbol(parameter, statement);
                self.parameter(parameter, index);
                self.index.symbols[index].is_exported = statement.is_exported;
                Some(index)
            }
            Head::Function(function) => {
                self.scoped(after, |this| {
                    function
                        .parameters
                        .iter()
                        .for_each(|name| _ = this.declare(name, Kind::Parameter, statement, name.span.end));
                    this.expr(&function.body);
                });
                self.find(&function.name.text, true)
            }
            Head::Component(signature) => self.find(&signature.name.text, true),
            Head::Import(path, alias) => self.import_as(path, alias.as_ref(), statement),
            Head::For(_, test) | Head::If(test) | Head::Else(Some(test)) => {
                self.expr(test);
                None
            }
            Head::Assert(test, message) => {
                [test].into_iter().chain(message).for_each(|expr| self.expr(expr));
                None
            }
            Head::Broken { verb: Some(verb), declares: Some(name) }
                if matches!(verb.text.as_str(), "let" | "param") =>
            {
                Some(self.declare(name, Kind::Variable, statement, after))
            }
            Head::Broken { .. } | Head::Else(None) => None,
        };
        let end = next.unwrap_or(self.scopes.last().map_or(u32::MAX, |scope| scope.1)).saturating_sub(1);
        let children = self.scoped(end, |this| {
            match (&statement.head, declared) {
                (Head::For(name, _), _) => drop(this.declare(name, Kind::Variable, statement, after)),
                (Head::Component(signature), Some(component)) => {
                    let members = this.index.symbols[component].members.clone();
                    signature
                        .parameters
                        .iter()
                        .zip(members)
                        .for_each(|(parameter, index)| this.parameter(parameter, index));
                }
                _ => {}
            }
            statement.body.as_ref().map(|body| this.block(body)).unwrap_or_default()
        });
        match declared
            .map(|index| &self.index.symbols[index])
            .filter(|symbol| head.range().contains(&(symbol.span.start as usize)))
        {
            Some(symbol) => vec![Entry {
                name: symbol.name.clone(),
                kind: symbol.kind,
                span: symbol.span,
                extent: statement.extent(),
                children,
            }],
            None => children,
        }
    }

    fn import_as(&mut self, path: &Expr, alias: Option<&Name>, statement: &Statement) -> Option<usize> {
        let text = path.as_literal_name()?;
        let file = self.import(path.span.file, text);
        let stem = Name { text: text.trim_end_matches(".vxs").rsplit('/').next()?.into(), span: path.span };
        let index = self.declare(alias.unwrap_or(&stem), Kind::Module, statement, statement.span.end);
        self.index.symbols[index].file = file;
        self.index.mentions.extend(file.map(|file| (path.span, Meaning::File(file))));
        Some(index)
    }

    fn command(&mut self, command: &Command, statement: &Statement) -> Option<usize> {
        let verb = command.verb.text.as_str();
        let is_component = verb == "use" && command.model_path().is_none();
        let component = command.subject.as_ref().filter(|_| is_component).and_then(|subject| self.callee(subject));
        let spec = statement::find(verb);
        for Field { name, value } in &command.fields {
            let mut members = component.iter().flat_map(|&component| &self.index.symbols[component].members);
            if let Some(&member) = members.find(|&&member| name.text == self.index.symbols[member].name) {
                self.index.mentions.push((name.span, Meaning::Symbol(member)));
                self.value(value, !self.index.symbols[member].choices.is_empty());
                continue;
            }
            let specs = if verb == "with" { STATEMENTS } else { spec.as_slice() };
            let field = specs.iter().find_map(|spec| Some(&spec.fields[spec.slot(&name.text)?.0]));
            self.index.mentions.extend(field.map(|field| (name.span, Meaning::Field(field))));
            self.field(verb, field, value);
        }
        let computed = command.subject.iter().filter(|subject| !is_component && subject.as_literal_name().is_none());
        computed.for_each(|subject| self.expr(subject));
        let kind = match verb {
            "define-material" => {
                return Some(self.declare(
                    &unquoted(command.declared_name()?),
                    Kind::Variable,
                    statement,
                    statement.span.end,
                ));
            }
            "define-part" | "define-frame" => Kind::Part,
            "define-joint" => Kind::Joint,
            "define-animation" | "require-animation" => Kind::Animation,
            "define-socket" => Kind::Socket,
            "define-pose" => Kind::Pose,
            _ => return None,
        };
        let name = unquoted(command.declared_name()?);
        self.index.names.push((Written::Definition(kind), name.clone()));
        if let Some(&known) = self.rig_symbols.get(&(kind, name.text.clone())) {
            self.index.mentions.push((name.span, Meaning::Symbol(known)));
            return Some(known);
        }
        let index = self.symbol(&name, kind, statement);
        self.rig_symbols.insert((kind, name.text), index);
        Some(index)
    }

    fn field(&mut self, verb: &str, field: Option<&FieldSpec>, value: &Expr) {
        let takes_names = field.is_some_and(|field| field.kind == FieldKind::Names || field.name == "part");
        let values = match &value.kind {
            ExprKind::List(items) if takes_names => &items[..],
            _ => std::slice::from_ref(value),
        };
        // In place of a list, a lone word is a variable if one has that name.
        let is_variable = field.is_some_and(|field| field.kind == FieldKind::Names)
            && value.as_word().is_some_and(|word| self.find(word, false).is_some());
        let name = field.map_or("", |field| field.name);
        let kind = field.and_then(|field| Kind::of_field_in(verb, field.name));
        for (place, value) in values.iter().enumerate() {
            // A map lists parts and bones in turn.
            if let Some(kind) = kind.filter(|_| !is_variable && (name != "map" || place % 2 == 0)) {
                self.rig_name(kind, value, kind == Kind::Socket && name != "socket");
            }
            let takes_words = !is_variable && (takes_names || field.is_some_and(FieldSpec::takes_bare_words));
            if field.is_none() || !matches!(value.kind, ExprKind::Text(_)) {
                self.value(value, takes_words);
            }
        }
    }

    fn rig_name(&mut self, kind: Kind, value: &Expr, is_place: bool) {
        self.rig_mentions.extend(written_name(value).map(|name| (kind, name, is_place)));
    }

    fn value(&mut self, value: &Expr, takes_words: bool) {
        if !takes_words || value.as_word().is_none() {
            self.expr(value);
        }
    }

    fn parameter_symbol(&mut self, parameter: &Parameter, statement: &Statement) -> usize {
        let index = self.symbol(&parameter.name, Kind::Parameter, statement);
        if let Head::Component(_) = statement.head {
            self.index.symbols[index].head = parameter.span();
        }
        let lists = parameter
            .constraints
            .iter()
            .filter_map(|field| if let ExprKind::List(items) = &field.value.kind { Some(items) } else { None });
        self.index.symbols[index].choices =
            lists.flatten().filter_map(|item| Some(item.as_literal_name()?.to_string())).collect();
        index
    }

    /// Resolves a parameter's default and constraints, and then brings it into scope.
    fn parameter(&mut self, parameter: &Parameter, index: usize) {
        let takes_words = !self.index.symbols[index].choices.is_empty();
        parameter.default.iter().for_each(|default| self.value(default, takes_words));
        for Field { value, .. } in &parameter.constraints {
            match &value.kind {
                ExprKind::List(items) => items.iter().for_each(|item| self.value(item, true)),
                _ => self.expr(value),
            }
        }
        self.bind(index, parameter.name.span.end);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Number(..) | ExprKind::Color(_) => {}
            ExprKind::Text(_) => self.index.names.extend(written_name(expr).map(|name| (Written::Text, name))),
            ExprKind::Word(word) => drop(self.mention(expr.span, self.find(word, false))),
            ExprKind::Bracketed(inner) | ExprKind::Negate(inner) | ExprKind::Not(inner) => self.expr(inner),
            ExprKind::Template(parts) => {
                parts.iter().filter(|part| !matches!(part.kind, ExprKind::Text(_))).for_each(|part| self.expr(part))
            }
            ExprKind::Tuple(parts) | ExprKind::List(parts) => parts.iter().for_each(|part| self.expr(part)),
            ExprKind::Binary(_, parts) | ExprKind::Index(parts) => parts.iter().for_each(|part| self.expr(part)),
            ExprKind::Record(fields) => fields.iter().for_each(|field| self.expr(&field.value)),
            ExprKind::If(parts) => parts.iter().for_each(|part| self.expr(part)),
            ExprKind::Member(access) => drop(self.member(&access.0, &access.1)),
            ExprKind::Call(call) => {
                let built_in = call.0.as_word().and_then(|word| function::find(word));
                if let (None, Some(built_in)) = (self.callee(&call.0), built_in) {
                    self.index.mentions.push((call.0.span, Meaning::Topic));
                    let part = call
                        .1
                        .first()
                        .filter(|first| built_in.signature.contains("(part") && first.as_word().is_none());
                    part.into_iter().for_each(|part| self.rig_name(Kind::Part, part, false));
                }
                call.1.iter().for_each(|argument| self.expr(argument));
            }
        }
    }

    fn callee(&mut self, expr: &Expr) -> Option<usize> {
        match &expr.kind {
            ExprKind::Word(word) => self.mention(expr.span, self.find(word, true)),
            ExprKind::Member(access) => self.member(&access.0, &access.1),
            _ => None,
        }
    }

    fn member(&mut self, target: &Expr, name: &Name) -> Option<usize> {
        self.expr(target);
        let file = self.index.symbols[self.find(target.as_word()?, false)?].file?;
        let found = self.index.exports(file).find(|(_, symbol)| name.text == symbol.name).map(|(index, _)| index);
        self.mention(name.span, found)
    }

    fn mention(&mut self, span: Span, symbol: Option<usize>) -> Option<usize> {
        symbol.inspect(|&index| self.index.mentions.push((span, Meaning::Symbol(index))))
    }

    fn find(&self, name: &str, is_callable: bool) -> Option<usize> {
        let mut named = self.scopes.iter().rev().filter_map(|(names, _)| names.get(name).copied());
        named.find(|&index| self.index.symbols[index].kind.is_callable() == is_callable)
    }

    /// Adds a symbol that is seen from a byte to the end of the scope.
    fn declare(&mut self, name: &Name, kind: Kind, statement: &Statement, from: u32) -> usize {
        let index = self.symbol(name, kind, statement);
        self.index.symbols[index].is_exported = statement.is_exported && kind != Kind::Parameter;
        self.bind(index, from);
        index
    }

    fn symbol(&mut self, name: &Name, kind: Kind, statement: &Statement) -> usize {
        let (scope, is_exported, file, members, choices, fields) = Default::default();
        self.index.symbols.push(Symbol {
            name: name.text.to_string(),
            kind,
            span: name.span,
            head: statement.span,
            scope,
            is_exported,
            file,
            members,
            choices,
            fields,
        });
        self.index.mentions.push((name.span, Meaning::Symbol(self.index.symbols.len() - 1)));
        self.index.symbols.len() - 1
    }

    fn bind(&mut self, index: usize, from: u32) {
        if let Some((names, end)) = self.scopes.last_mut() {
            names.insert(self.index.symbols[index].name.as_str().into(), index);
            self.index.symbols[index].scope = from..*end;
        }
    }
}

fn written_name(value: &Expr) -> Option<Name> {
    value.as_literal_name().map(|text| unquoted(Name { text: text.clone(), span: value.span }))
}

/// The name with its span narrowed to leave out any quotes.
fn unquoted(mut name: Name) -> Name {
    if name.span.range().len() > name.text.len() {
        (name.span.start, name.span.end) = (name.span.start + 1, name.span.end - 1);
    }
    name
}
