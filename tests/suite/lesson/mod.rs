//! The lesson loader, the built-in course and seeded variants.

mod course;
mod features;
mod loader;
mod rewording;
mod schema;
mod variants;
