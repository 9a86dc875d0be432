mod estimates;
mod profiles;
