//! Exact arithmetic on sums of rational × √integer.

use dashu_base::{BitTest, Gcd, Sign, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// Dividing out the squares of these primes makes every radicand below 1,000,000 square-free.
const SMALL_PRIMES: [u16; 25] = [
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97,
];
/// A number that exceeds either limit becomes a float, which bounds the cost of each operation.
const MAX_BITS: usize = 600;
const MAX_TERMS: usize = 6;

/// `factor × √radicand`, where `factor` is nonzero.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub factor: RBig,
    pub radicand: UBig,
}

/// A sum of terms with unlike radicands, in ascending order of `radicand`. Zero has no terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Surd(Vec<Term>);

impl Surd {
    pub const ZERO: Self = Self(Vec::new());
    pub fn from_rational(factor: RBig) -> Self {
        let radicand = UBig::ONE;
        if factor.is_zero() {
            Self::ZERO
        } else {
            Self(vec![Term { factor, radicand }])
        }
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn is_within_limits(&self) -> bool {
        self.0.len() <= MAX_TERMS && self.0.iter().all(|term| term.count_bits() <= MAX_BITS)
    }

    pub fn plus(mut self, other: Self) -> Self {
        for term in other.0 {
            self.add_term(term);
        }
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::ZERO;
        for left in &self.0 {
            for right in &other.0 {
                product.add_term(left.times(right));
            }
        }
        product
    }

    pub fn negated(mut self) -> Self {
        for term in &mut self.0 {
            term.factor = -std::mem::take(&mut term.factor);
        }
        self
    }

    /// Returns `None` for zero, and for a sum of more than two terms, which has no simple
    /// conjugate.
    pub fn reciprocal(&self) -> Option<Self> {
        match self.terms() {
            [Term { factor, radicand }] => Some(Self(vec![Term {
                factor: RBig::ONE / (factor * radicand),
                radicand: radicand.clone(),
            }])),
            [first, second] => {
                let conjugate =
                    Self(vec![first.clone()]).plus(Self(vec![second.clone()]).negated());
                Some(conjugate.times(&self.times(&conjugate).reciprocal()?))
            }
            _ => None,
        }
    }

    /// Returns `None` unless `self` is a non-negative rational.
    pub fn sqrt(&self) -> Option<Self> {
        match self.terms() {
            [] => Some(Self::ZERO),
            [Term { factor, radicand }] if radicand.is_one() && factor.sign() == Sign::Positive => {
                let numerator = Term::from_radicand(factor.numerator().unsigned_abs());
                let denominator = Term::from_radicand(factor.denominator().clone());
                Some(Self(vec![numerator]).times(&Self(vec![denominator]).reciprocal()?))
            }
            _ => None,
        }
    }

    fn add_term(&mut self, term: Term) {
        let like_term = self.0.iter().enumerate().find_map(|(index, existing)| {
            let factor = term.rebase_factor(&existing.radicand)?;
            Some((index, factor))
        });
        if let Some((index, factor)) = like_term {
            self.0[index].factor += factor;
            self.0.retain(|existing| !existing.factor.is_zero());
        } else {
            let is_smaller = |existing: &Term| existing.radicand < term.radicand;
            let index = self.0.partition_point(is_smaller);
            self.0.reserve_exact(1);
            self.0.insert(index, term);
        }
    }
}

impl Term {
    pub fn to_f64(&self) -> f64 {
        let (numerator, denominator) = (self.factor.numerator(), self.factor.denominator());
        // Fast path: float division rounds the same way as the general conversion.
        let factor = match (i32::try_from(numerator), u32::try_from(denominator)) {
            (Ok(numerator), Ok(denominator)) => f64::from(numerator) / f64::from(denominator),
            _ => self.factor.to_f64().value(),
        };
        factor * self.radicand.to_f64().value().sqrt()
    }

    fn count_bits(&self) -> usize {
        let radicand_bits = self.radicand.bit_len();
        let numerator_bits = self.factor.numerator().bit_len() + radicand_bits / 2;
        let denominator_bits = self.factor.denominator().bit_len();
        numerator_bits.max(denominator_bits).max(radicand_bits)
    }

    fn from_radicand(mut radicand: UBig) -> Self {
        let mut coefficient = UBig::ONE;
        let mut reduced_radicand = UBig::ONE;
        for prime in SMALL_PRIMES {
            if radicand.is_one() {
                break;
            }
            while &radicand % (prime * prime) == 0 {
                radicand /= prime * prime;
                coefficient *= prime;
            }
            if &radicand % prime == 0 {
                radicand /= prime;
                reduced_radicand *= prime;
            }
        }
        match find_exact_sqrt(&radicand) {
            Some(root) => coefficient *= root,
            None => reduced_radicand *= radicand,
        }
        Self {
            factor: coefficient.into(),
            radicand: reduced_radicand,
        }
    }

    fn times(&self, other: &Self) -> Self {
        if self.radicand.is_one() || other.radicand.is_one() {
            return Self {
                factor: &self.factor * &other.factor,
                radicand: &self.radicand * &other.radicand,
            };
        }
        let common = (&self.radicand).gcd(&other.radicand);
        let radicand = (&self.radicand / &common) * (&other.radicand / &common);
        let factor = &self.factor * &other.factor * common;
        match find_exact_sqrt(&radicand) {
            Some(root) if !root.is_one() => Self {
                factor: factor * root,
                radicand: UBig::ONE,
            },
            _ => Self { factor, radicand },
        }
    }

    /// Returns the factor of this term as a multiple of `√radicand`, or `None` if the radicands are
    /// unlike. Like radicands have a square product, so no factorization is needed.
    fn rebase_factor(&self, radicand: &UBig) -> Option<RBig> {
        if self.radicand == *radicand {
            return Some(self.factor.clone());
        }
        let root = find_exact_sqrt(&(&self.radicand * radicand))?;
        Some(&self.factor * RBig::from_parts(IBig::from(root), radicand.clone()))
    }
}

fn find_exact_sqrt(square: &UBig) -> Option<UBig> {
    let (root, remainder) = square.sqrt_rem();
    remainder.is_zero().then_some(root)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_sqrt(square: u32) -> Surd {
        Surd::from_rational(square.into())
            .sqrt()
            .expect("`square` is non-negative")
    }

    #[test]
    fn merges_like_terms_with_large_square_factor() {
        let sum = build_sqrt(2).plus(build_sqrt(2 * 101 * 101));
        assert_eq!(sum, build_sqrt(2).times(&Surd::from_rational(102.into())));
        assert_eq!(
            build_sqrt(8).plus(build_sqrt(2).times(&build_sqrt(4)).negated()),
            Surd::ZERO
        );
    }

    #[test]
    fn sorts_terms_and_inverts_two_term_sum() {
        let sum = build_sqrt(5).plus(build_sqrt(3));
        assert!(sum.terms().is_sorted_by_key(|term| &term.radicand));
        assert_eq!(
            sum.reciprocal().map(|other| other.times(&sum)),
            Some(build_sqrt(1))
        );
    }
}
