// Stands for a user's source file. GoogleTest supplies main.
