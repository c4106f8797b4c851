"""The five systems of Serai, Wang and Fosler-Lussier (2019): phones are confused, then decoded by a transducer."""
