package com.acme.jedisapp;

import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;

public class Main {
    private static final JedisPool POOL = new JedisPool("localhost", 6379);

    public static void main(String[] args) {
        try (Jedis jedis = POOL.getResource()) {
            System.out.println(jedis.get(args[0]));
        }
    }
}
