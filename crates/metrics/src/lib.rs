//! Translation metrics that equal the reference tools.
