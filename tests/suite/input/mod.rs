//! Parsing of typed values and of program output.

mod output_search;
mod values;
