//! The evaluation environment: a symbol table, bindings that override it, and a value cache.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use nalgebra::Vector3;

use crate::derivation::{Camera, Definition, DegenerateCamera, DerivationRoles, SymbolTable};
use crate::expr::{Equation, EvalError, Expr, LabelProvider, Operation, Scope, SymbolId};
use crate::math::{Float, Notation, Number, NumberStyle, Scalar, Value};

/// The number of cached values that `with_bindings` may copy. It covers the derivation and bounds
/// the cost of the copy.
const MAX_REUSED_VALUES: usize = 14;

/// A value or a formula that overrides a definition.
#[derive(Clone, Debug)]
pub enum Binding<S> {
    Value(Rc<Value<S>>),
    /// Within the formula, the bound symbol refers to its previous definition.
    Formula(Expr),
}

impl<S> From<Value<S>> for Binding<S> {
    fn from(value: Value<S>) -> Self {
        Self::Value(Rc::new(value))
    }
}

/// Reference-counted, because `with_bindings` copies most cached values to the new environment.
type CachedResult<S> = Result<Rc<Value<S>>, EvalError>;

/// A symbol table with bindings. Each value is evaluated on first use, and then cached.
#[derive(Clone)]
pub struct Environment<S = Number> {
    symbol_table: Arc<SymbolTable>,
    seed: u64,
    /// A later binding overrides an earlier one for the same symbol.
    bindings: Vec<(SymbolId, Binding<S>)>,
    cache: RefCell<ValueCache<S>>,
}

/// Cached results. Most environments evaluate few symbols, so `overflow` is usually empty.
#[derive(Clone)]
struct ValueCache<S> {
    /// The first `MAX_REUSED_VALUES` results, in evaluation order.
    reusable: Vec<(SymbolId, CachedResult<S>)>,
    /// The later results, indexed by symbol.
    overflow: Vec<Option<CachedResult<S>>>,
}

impl<S> ValueCache<S> {
    fn get(&self, symbol: SymbolId) -> Option<&CachedResult<S>> {
        if let Some(Some(result)) = self.overflow.get(symbol.0) {
            return Some(result);
        }
        let (_, result) = self.reusable.iter().find(|(cached, _)| *cached == symbol)?;
        Some(result)
    }

    fn insert(&mut self, symbol: SymbolId, result: CachedResult<S>) {
        if self.reusable.len() < MAX_REUSED_VALUES {
            self.reusable.push((symbol, result));
        } else {
            let length = self.overflow.len().max(symbol.0 + 1);
            self.overflow.resize_with(length, || None);
            self.overflow[symbol.0] = Some(result);
        }
    }
}

impl<S: Scalar> Environment<S> {
    /// `seed` determines the result of each `pick`.
    pub fn new(symbol_table: Arc<SymbolTable>, seed: u64) -> Self {
        Self {
            symbol_table,
            seed,
            bindings: Vec::new(),
            cache: RefCell::new(ValueCache {
                reusable: Vec::with_capacity(MAX_REUSED_VALUES),
                overflow: Vec::new(),
            }),
        }
    }

    pub fn symbol_table(&self) -> &SymbolTable {
        &self.symbol_table
    }

    pub fn get_definition(&self, symbol: SymbolId) -> &Definition {
        &self.symbol_table[symbol]
    }

    /// Returns `None` in a lesson without a camera.
    pub fn get_roles(&self) -> Option<DerivationRoles> {
        self.symbol_table.roles
    }

    pub fn with_bindings(
        &self,
        bindings: impl IntoIterator<Item = (SymbolId, Binding<S>)>,
    ) -> Self {
        let mut next = self.clone_without_cache();
        next.bindings.extend(bindings);
        // A value cached before any rebound symbol cannot depend on one, so it stays valid. This is
        // the hot path of grading and variant generation.
        let added = &next.bindings[self.bindings.len()..];
        let is_valid =
            |(symbol, _): &&(SymbolId, _)| added.iter().all(|(bound, _)| bound != symbol);
        let cache = self.cache.borrow();
        let valid = cache.reusable.iter().take_while(is_valid);
        next.cache.get_mut().reusable.extend(valid.cloned());
        next
    }

    /// Clones the symbol table, seed and bindings, with an empty cache.
    fn clone_without_cache(&self) -> Self {
        let mut bindings = Vec::with_capacity(self.bindings.len() + 4);
        bindings.extend_from_slice(&self.bindings);
        Self {
            bindings,
            ..Self::new(self.symbol_table.clone(), self.seed)
        }
    }

    /// Keeps the bindings but uses `symbol_table`, which must be an extension of the current table
    /// or its equivalent in another convention.
    pub fn with_symbol_table(&self, symbol_table: Arc<SymbolTable>) -> Self {
        Self {
            symbol_table,
            ..self.clone_without_cache()
        }
    }

    pub fn with_camera(&self, camera: &Camera<S>) -> Self {
        let symbols = self.symbol_table.get_camera_symbols().into_iter().flatten();
        self.with_bindings(symbols.zip(camera.vectors().clone().map(Binding::from)))
    }

    pub fn with_formulas(&self, formulas: &[(SymbolId, Expr)]) -> Self {
        let formulas = formulas.iter().cloned();
        self.with_bindings(formulas.map(|(symbol, formula)| (symbol, Binding::Formula(formula))))
    }

    /// Returns the binding of `symbol` to its current value, or `None` if that fails to evaluate.
    pub fn bind_current_value(&self, symbol: SymbolId) -> Option<(SymbolId, Binding<S>)> {
        Some((symbol, self.get_value(symbol).ok()?.into()))
    }

    pub fn evaluate_vector(&self, symbol: SymbolId) -> Option<Vector3<f64>> {
        Some(self.get_value(symbol).ok()?.to_vector3())
    }

    pub fn to_float(&self) -> Environment<Float> {
        let bindings = self.bindings.iter().map(|(symbol, binding)| match binding {
            Binding::Value(value) => (*symbol, value.to_float().into()),
            Binding::Formula(formula) => (*symbol, Binding::Formula(formula.clone())),
        });
        Environment {
            bindings: bindings.collect(),
            ..Environment::new(self.symbol_table.clone(), self.seed)
        }
    }

    /// Evaluates a role of the derivation, as in `environment.evaluate_role(|roles| roles.matrix)`.
    pub fn evaluate_role(
        &self,
        select_role: impl Fn(&DerivationRoles) -> SymbolId,
    ) -> Option<Value<S>> {
        self.get_value(select_role(&self.get_roles()?)).ok()
    }

    pub fn evaluate_condition(&self, condition: &Expr) -> Result<bool, EvalError> {
        condition.evaluate(self).map(|result| !result.is_zero())
    }

    /// Returns `None` if the table has no camera, or if eye, center or up fails to evaluate.
    pub fn evaluate_camera(&self) -> Option<Result<Camera<S>, DegenerateCamera>> {
        let symbols = self.symbol_table.get_camera_symbols()?;
        let [eye, center, up] = symbols.map(|symbol| self.get_value(symbol).ok());
        Some(Camera::new([eye?, center?, up?]))
    }

    /// Returns the constant gaze, if center is defined as eye + gaze.
    pub fn find_gaze_formula(&self) -> Option<Expr> {
        let roles = self.symbol_table.roles?;
        let center = self.get_formula(roles.center)?;
        let terms = center.match_operands(Operation::Add)?;
        (terms[0].as_symbol() == Some(roles.eye) && terms[1].symbols().is_empty())
            .then(|| terms[1].clone())
    }

    /// Returns the current formula of `symbol`, or `None` if it is bound to a value.
    pub fn get_formula(&self, symbol: SymbolId) -> Option<&Expr> {
        let index = self.find_binding_index(symbol, self.bindings.len());
        match index.map(|index| &self.bindings[index].1) {
            Some(Binding::Value(_)) => None,
            Some(Binding::Formula(formula)) => Some(formula),
            None => Some(&self.symbol_table[symbol].formula),
        }
    }

    /// Like [`Self::get_formula`], with each use of `symbol` replaced by its previous definition.
    pub(super) fn expand_formula(&self, symbol: SymbolId) -> Option<Expr> {
        let formula = self.get_formula(symbol)?;
        if !formula.symbols().contains(&symbol) {
            return Some(formula.clone());
        }
        let mut expanded = self.symbol_table[symbol].formula.clone();
        for (_, binding) in self.bindings.iter().filter(|(bound, _)| *bound == symbol) {
            expanded = match binding {
                Binding::Value(value) => Expr::from_value(&value.to_approximate()),
                Binding::Formula(formula) => formula.substitute_symbol(symbol, &expanded),
            };
        }
        Some(expanded)
    }

    /// Returns `roots` and their transitive dependencies in topological order, dependencies first.
    pub fn collect_dependencies(&self, roots: &[SymbolId]) -> Vec<SymbolId> {
        let mut order = Vec::new();
        let mut visited = vec![false; self.symbol_table.iter_symbols().len()];
        for &root in roots {
            self.visit_dependencies(root, &mut visited, &mut order);
        }
        order
    }

    /// Whether any of `roots` depends on a `pick`.
    pub fn has_pick(&self, roots: &[SymbolId]) -> bool {
        self.collect_dependencies(roots)
            .into_iter()
            .any(|symbol| self.get_formula(symbol).is_some_and(Expr::has_pick))
    }

    fn visit_dependencies(
        &self,
        symbol: SymbolId,
        visited: &mut [bool],
        order: &mut Vec<SymbolId>,
    ) {
        if !std::mem::replace(&mut visited[symbol.0], true) {
            for &dependency in self.get_formula(symbol).map_or(&[][..], Expr::symbols) {
                self.visit_dependencies(dependency, visited, order);
            }
            order.push(symbol);
        }
    }

    /// Returns the index of the last binding for `symbol` among the first `binding_count`.
    fn find_binding_index(&self, symbol: SymbolId, binding_count: usize) -> Option<usize> {
        self.bindings[..binding_count]
            .iter()
            .rposition(|(bound, _)| *bound == symbol)
    }

    /// Evaluates `symbol` under the first `binding_count` bindings. `parent` is the dependent
    /// scope.
    fn compute_value(
        &self,
        symbol: SymbolId,
        binding_count: usize,
        parent: Option<&FormulaScope<S>>,
    ) -> CachedResult<S> {
        let index = self.find_binding_index(symbol, binding_count);
        let formula = match index.map(|index| &self.bindings[index].1) {
            Some(Binding::Value(value)) => return Ok(value.clone()),
            Some(Binding::Formula(formula)) => formula,
            None => &self.symbol_table[symbol].formula,
        };
        let scope = FormulaScope {
            environment: self,
            symbol,
            binding_index: index,
            parent,
        };
        // Evaluate dependencies first, so that symbol depth and AST depth do not multiply on the
        // stack.
        for &dependency in formula.symbols() {
            let mut ancestors = std::iter::successors(Some(&scope), |scope| scope.parent);
            if self.cache.borrow().get(dependency).is_none()
                && ancestors.all(|scope| scope.symbol != dependency)
            {
                self.evaluate_symbol(dependency, Some(&scope));
            }
        }
        formula.evaluate(&scope).map(Rc::new)
    }

    fn evaluate_symbol(&self, symbol: SymbolId, parent: Option<&FormulaScope<S>>) {
        let result = self.compute_value(symbol, self.bindings.len(), parent);
        self.cache.borrow_mut().insert(symbol, result);
    }

    fn get_cached_value(&self, symbol: SymbolId) -> Result<Value<S>, EvalError> {
        match self.cache.borrow().get(symbol) {
            Some(Ok(value)) => Ok(Value::clone(value)),
            Some(Err(error)) => Err(*error),
            None => Err(EvalError::Circular),
        }
    }

    /// Returns the multiples of `symbol` that a hand calculation may use instead: the unscaled
    /// formula and, if `can_reduce` is set, that formula divided by its common factor.
    pub fn list_accepted_multiples(&self, symbol: SymbolId, can_reduce: bool) -> Vec<Expr> {
        let Some(unscaled) = self.symbol_table[symbol].get_unscaled_formula() else {
            return Vec::new();
        };
        let mut formulas = vec![unscaled.clone()];
        if can_reduce
            && let Ok(value) = unscaled.evaluate(self)
            && let Some(factor) = value.find_common_factor()
        {
            formulas.push(unscaled.divide_by(Number::from_i32(factor)));
        }
        formulas
    }
}

impl Environment<Number> {
    /// Returns the worked solution of `expr`, or of its definition if `expr` is a symbol.
    pub fn explain(&self, expr: &Expr, style: NumberStyle) -> Result<Vec<Equation>, EvalError> {
        let subject = expr.to_notation(self);
        let Some(symbol) = expr.as_symbol() else {
            return expr.explain(subject, self, style);
        };
        let is_explainable =
            |formula: &&Expr| !formula.has_pick() && !formula.symbols().contains(&symbol);
        let Some(formula) = self.get_formula(symbol).filter(is_explainable) else {
            let value = self.get_value(symbol)?;
            return Ok(vec![Equation::from_value(subject, &value, style)]);
        };
        let definition = &self.symbol_table[symbol];
        match &definition.hand_formula {
            Some(by_hand) if style == NumberStyle::Exact && *formula == definition.formula => {
                by_hand.explain(subject, self, style)
            }
            _ => formula.explain(subject, self, style),
        }
    }
}

impl<S: Scalar> Scope<S> for Environment<S> {
    fn get_value(&self, symbol: SymbolId) -> Result<Value<S>, EvalError> {
        if self.cache.borrow().get(symbol).is_none() {
            self.evaluate_symbol(symbol, None);
        }
        self.get_cached_value(symbol)
    }

    fn seed(&self) -> u64 {
        self.seed
    }
}

impl<S> LabelProvider for Environment<S> {
    fn render_label(&self, symbol: SymbolId) -> Notation {
        self.symbol_table.render_label(symbol)
    }
}

/// The scope of the formula of `symbol`, in which `symbol` refers to its previous definition.
struct FormulaScope<'a, S> {
    environment: &'a Environment<S>,
    symbol: SymbolId,
    /// The index of the binding being evaluated, or `None` for the table's own formula.
    binding_index: Option<usize>,
    /// The scope of the formula that depends on this one.
    parent: Option<&'a Self>,
}

impl<S: Scalar> Scope<S> for FormulaScope<'_, S> {
    fn get_value(&self, symbol: SymbolId) -> Result<Value<S>, EvalError> {
        let Some(index) = self.binding_index.filter(|_| symbol == self.symbol) else {
            return self.environment.get_cached_value(symbol);
        };
        let previous = self.environment.compute_value(symbol, index, self.parent);
        previous.map(Rc::unwrap_or_clone)
    }

    fn seed(&self) -> u64 {
        self.environment.seed
    }
}
