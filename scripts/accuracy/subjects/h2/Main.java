package com.acme.h2app;

import java.sql.Connection;
import org.h2.jdbcx.JdbcConnectionPool;

public class Main {
    private static final JdbcConnectionPool POOL = JdbcConnectionPool.create("jdbc:h2:mem:shop", "sa", "");

    public static void main(String[] args) throws Exception {
        try (Connection connection = POOL.getConnection()) {
            System.out.println(connection.createStatement().execute(args[0]));
        }
    }
}
