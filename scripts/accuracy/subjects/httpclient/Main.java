package com.acme.httpclientapp;

import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;

public class Main {
    private static final CloseableHttpClient CLIENT = HttpClients.createDefault();

    public static void main(String[] args) throws Exception {
        System.out.println(CLIENT.execute(new HttpGet(args[0]), new BasicHttpClientResponseHandler()));
    }
}
