package com.acme.rxjavaapp;

import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.core.Scheduler;
import io.reactivex.rxjava3.schedulers.Schedulers;

public class Main {
    private static final Scheduler SCHEDULER = Schedulers.io();

    public static void main(String[] args) {
        Observable.fromArray(args).subscribeOn(SCHEDULER).map(String::length).blockingForEach(System.out::println);
    }
}
